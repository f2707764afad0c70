# Set the backend and the prices once, so that a policy needs only a targetRef.
# An address here replaces the chart's prometheus.address.
apiVersion: attune.io/v1alpha1
kind: AttuneDefaults
metadata:
  name: default
spec:
  metricsSource:
    prometheus:
      address: http://prometheus-server.monitoring
  costPricing:
    cpuPerCoreHour: "0.035"
    memoryPerGiBHour: "0.0045"
    # For `kubectl attune nodes`. Take them from your own bill.
    nodes:
      - {instanceType: m6i.4xlarge, perHour: "0.75"}
      - {instanceType: m6i.4xlarge, capacityType: spot, perHour: "0.3"}
---
# One namespace can be more careful than the rest.
apiVersion: attune.io/v1alpha1
kind: AttuneNamespaceDefaults
metadata:
  name: default
spec:
  cpu: {overhead: "40"}
  updateStrategy: {cooldown: 6h}
