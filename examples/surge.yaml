# Follows a busy half hour that a week's percentile would hide, and keeps the CPU
# limit at twice the request. The short cooldown lets it step up again soon.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: storefront
spec:
  targetRef: {kind: Deployment, name: storefront}
  cpu:
    surge: {triggerRatio: "1.5", window: 30m}
    controlledValues: RequestsAndLimits
    limitMultiplier: "2"
  updateStrategy: {type: Auto, cooldown: 10m}
