apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: storefront
spec:
  targetRef:
    kind: Deployment
    selector:
      matchLabels:
        tier: storefront
  updateStrategy:
    type: Recommend
    cooldown: 1m
    safetyObservationPeriod: 1m
