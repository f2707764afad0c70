apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneClusterPolicy
  metadata:
    creationTimestamp: "2027-01-04T13:30:19Z"
    generation: 1
    name: shop
    resourceVersion: "534"
    uid: 959031d6-d771-4807-8046-9a05c7c72ee9
  spec:
    kinds:
    - kind: DaemonSet
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: shop
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Watching 1 workload in 1 namespace, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Serving
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Watching 1 workload in 1 namespace, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    lastReconcileTime: "2027-01-04T13:30:22Z"
    namespaces: 1
    observedGeneration: 1
    savings:
      cpuRequestIncrease: 244m
      cpuRequestReduction: 152m
      cpuRequestTotal: 400m
      estimatedMonthlyCostIncrease: $7.12
      estimatedMonthlySavings: $5.43
      memoryRequestIncrease: "0"
      memoryRequestReduction: 278Mi
      memoryRequestTotal: 512Mi
    type: Recommend
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 1
      resized: 0
      withRecommendations: 1
kind: AttuneClusterPolicyList
metadata:
  continue: ""
  resourceVersion: "765"
