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
    creationTimestamp: "2027-01-04T11:53:12Z"
    name: web
    namespace: shop
    resourceVersion: "515"
    uid: 01a6049b-c57a-4798-8980-3e09401b6bc1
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
  resourceVersion: "791"
