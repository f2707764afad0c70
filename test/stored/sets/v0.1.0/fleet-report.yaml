apiVersion: v1
items:
- apiVersion: v1
  data:
    report.json: '{"schemaVersion":"v1","cluster":"east","updatedAt":"2026-12-25T11:55:19Z","watchNamespaces":["shop"],"policyCount":9,"notReady":0,"outOfSync":0,"degraded":0,"workloads":9,"withRecommendations":9,"resized":3,"cpuRequestMillicores":4200,"cpuReductionMillicores":1033,"memoryRequestBytes":9664724992,"memoryReductionBytes":2090860544,"estimatedMonthlySavingsUSD":37.26,"estimatedMonthlyCostIncreaseUSD":0.00,"unparseableSavings":0,"omittedPolicies":0,"policies":[{"namespace":"shop","name":"catalog","type":"Recommend","workloads":1,"withRecommendations":1,"resized":0,"cpuRequestMillicores":500,"cpuReductionMillicores":233,"memoryRequestBytes":1073741824,"memoryReductionBytes":451936256,"estimatedMonthlySavingsUSD":8.34,"estimatedMonthlyCostIncreaseUSD":0.00},{"namespace":"shop","name":"cart","type":"Canary","workloads":1,"withRecommendations":1,"resized":0,"cpuRequestMillicores":800,"cpuReductionMillicores":200,"memoryRequestBytes":1825570816,"memoryReductionBytes":462422016,"estimatedMonthlySavingsUSD":7.41,"estimatedMonthlyCostIncreaseUSD":0.00},{"namespace":"shop","name":"ledger","type":"Auto","workloads":1,"withRecommendations":1,"resized":1,"cpuRequestMillicores":500,"cpuReductionMillicores":200,"memoryRequestBytes":1073741824,"memoryReductionBytes":392167424,"estimatedMonthlySavingsUSD":7.17,"estimatedMonthlyCostIncreaseUSD":0.00},{"namespace":"shop","name":"mail","type":"Canary","workloads":1,"withRecommendations":1,"resized":0,"cpuRequestMillicores":500,"cpuReductionMillicores":200,"memoryRequestBytes":1073741824,"memoryReductionBytes":392167424,"estimatedMonthlySavingsUSD":7.17,"estimatedMonthlyCostIncreaseUSD":0.00},{"namespace":"shop","name":"queue","type":"Auto","workloads":1,"withRecommendations":1,"resized":0,"cpuRequestMillicores":500,"cpuReductionMillicores":200,"memoryRequestBytes":1073741824,"memoryReductionBytes":392167424,"estimatedMonthlySavingsUSD":7.17,"estimatedMonthlyCostIncreaseUSD":0.00},{"namespace":"shop","name":"checkout","type":"Auto","workloads":1,"withRecommendations":1,"resized":1,"cpuRequestMillicores":300,"cpuReductionMillicores":0,"memoryRequestBytes":751828992,"memoryReductionBytes":0,"estimatedMonthlySavingsUSD":0.00,"estimatedMonthlyCostIncreaseUSD":0.00},{"namespace":"shop","name":"search","type":"Auto","workloads":1,"withRecommendations":1,"resized":1,"cpuRequestMillicores":300,"cpuReductionMillicores":0,"memoryRequestBytes":751828992,"memoryReductionBytes":0,"estimatedMonthlySavingsUSD":0.00,"estimatedMonthlyCostIncreaseUSD":0.00},{"namespace":"shop","name":"web","type":"Auto","workloads":1,"withRecommendations":1,"resized":0,"cpuRequestMillicores":300,"cpuReductionMillicores":0,"memoryRequestBytes":751828992,"memoryReductionBytes":0,"estimatedMonthlySavingsUSD":0.00,"estimatedMonthlyCostIncreaseUSD":0.00},{"namespace":"shop","name":"worker","type":"Auto","workloads":1,"withRecommendations":1,"resized":0,"cpuRequestMillicores":500,"cpuReductionMillicores":0,"memoryRequestBytes":1288699904,"memoryReductionBytes":0,"estimatedMonthlySavingsUSD":0.00,"estimatedMonthlyCostIncreaseUSD":0.00}]}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-25T11:48:49Z"
    labels:
      app.kubernetes.io/component: fleet-report
      app.kubernetes.io/name: attune
    name: shop-fleet-report
    namespace: attune-system
    resourceVersion: "712"
    uid: b59aa606-c05d-41da-856b-7629d0912edd
kind: ConfigMapList
metadata:
  resourceVersion: "713"
