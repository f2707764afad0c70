apiVersion: autoscaling/v2
items:
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      attune.io/auto-tune: "true"
      attune.io/original-cpu-request: 500m
      attune.io/original-cpu-request-containers: app
      attune.io/original-target-cpu: "60"
      attune.io/tuned-targets: cpu=100
    creationTimestamp: "2027-01-04T13:30:19Z"
    name: web
    namespace: shop
    resourceVersion: "494"
    uid: d267da3b-64f7-46a6-a8f3-5a2a37487a10
  spec:
    maxReplicas: 5
    metrics:
    - resource:
        name: cpu
        target:
          averageUtilization: 100
          type: Utilization
      type: Resource
    - resource:
        name: memory
        target:
          averageValue: 900Mi
          type: AverageValue
      type: Resource
    minReplicas: 1
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: web
  status:
    currentMetrics: null
    desiredReplicas: 0
kind: HorizontalPodAutoscalerList
metadata:
  resourceVersion: "765"
