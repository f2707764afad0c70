# Resize every Deployment of a team, within bounds, and let memory fall too.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: team-checkout
spec:
  targetRef:
    kind: Deployment
    selector:
      matchLabels: {team: checkout}
  cpu: {minAllowed: 50m, maxAllowed: "4"}
  memory: {minAllowed: 64Mi, maxAllowed: 8Gi, allowDecrease: true}
  updateStrategy:
    type: Auto
    maxCpuIncreasePerMinute: "4"
