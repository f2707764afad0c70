# Try each change on a tenth of the pods, at night, and revert it if errors rise.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: api
spec:
  targetRef: {kind: Deployment, name: api}
  updateStrategy:
    type: Canary
    canary: {percentage: 10, observationPeriod: 30m, autoPromote: true}
    schedule:
      windows: [{start: "22:00", end: "05:00"}]
      daysOfWeek: [Monday, Tuesday, Wednesday, Thursday]
      timezone: Europe/Berlin
    sloGuardrails:
      - name: errors
        query: sum(rate(http_requests_total{namespace="{{ .Namespace }}",pod="{{ .PodName }}",code=~"5.."}[5m]))
        threshold: "1"
        comparison: above
