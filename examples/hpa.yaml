# Resize a Deployment, and keep the usage at which its HPA scales the same.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: storefront
spec:
  targetRef: {kind: Deployment, name: storefront}
  updateStrategy:
    type: Auto
    # In place of the annotation below, this tunes every HPA of the policy's workloads.
    # tuneHPAs: true
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: storefront
  annotations:
    attune.io/auto-tune: "true"
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: storefront}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
