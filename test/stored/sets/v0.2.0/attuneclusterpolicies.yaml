apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneClusterPolicy
  metadata:
    creationTimestamp: "2027-01-04T11:36:07Z"
    generation: 1
    name: shop
    resourceVersion: "522"
    uid: 78dfa814-ee88-451c-a01c-c734a79972c1
  spec:
    groupBy:
      nodeLabel: kubernetes.io/hostname
    metricsSource:
      prometheus:
        address: http://127.0.0.1:34141
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: shop
    workloadSelector:
      matchLabels:
        app: logs
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T11:36:10Z"
      message: Watching 1 workload in 1 namespace, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Serving
    - lastTransitionTime: "2027-01-04T11:36:10Z"
      message: Watching 1 workload in 1 namespace, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    lastReconcileTime: "2027-01-04T11:36:10Z"
    namespaces: 1
    observedGeneration: 1
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: 200m
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $7.17
      memoryRequestIncrease: "0"
      memoryRequestReduction: 374Mi
      memoryRequestTotal: 1Gi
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
  resourceVersion: "762"
