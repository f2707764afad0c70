# The clusterSize presets. docs/performance.md derives them from measurements.

# Up to 1,000 workloads.
small:
  maxConcurrentReconciles: 4
  prometheusQPS: 10
  prometheusBurst: 20
  resources: {requests: {cpu: 50m, memory: 192Mi}, limits: {memory: 576Mi}}
# Up to 3,000.
medium:
  maxConcurrentReconciles: 4
  prometheusQPS: 20
  prometheusBurst: 40
  resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 768Mi}}
# Up to 10,000.
large:
  maxConcurrentReconciles: 8
  prometheusQPS: 40
  prometheusBurst: 80
  resources: {requests: {cpu: 350m, memory: 576Mi}, limits: {memory: 1728Mi}}
# Up to 30,000.
xlarge:
  maxConcurrentReconciles: 16
  prometheusQPS: 80
  prometheusBurst: 160
  resources: {requests: {cpu: "1", memory: 1536Mi}, limits: {memory: 4608Mi}}
