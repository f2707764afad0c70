# The clusterSize presets: starting points, not measured needs.
small:
  maxConcurrentReconciles: 2
  prometheusQPS: 10
  prometheusBurst: 20
  resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 512Mi}}
medium:
  maxConcurrentReconciles: 4
  prometheusQPS: 20
  prometheusBurst: 40
  resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 1Gi}}
large:
  maxConcurrentReconciles: 8
  prometheusQPS: 40
  prometheusBurst: 80
  resources: {requests: {cpu: 500m, memory: 2Gi}, limits: {memory: 4Gi}}
xlarge:
  maxConcurrentReconciles: 16
  prometheusQPS: 80
  prometheusBurst: 160
  resources: {requests: {cpu: "1", memory: 4Gi}, limits: {memory: 8Gi}}
