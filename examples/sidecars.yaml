# A JVM with a log shipper that has bounds of its own, and an agent to leave alone.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: orders
spec:
  targetRef: {kind: Deployment, name: orders}
  runtimeProfile: java
  excludedContainers: [security-agent]
  containerPolicies:
    - containerName: log-shipper
      cpu: {maxAllowed: 200m}
      memory: {maxAllowed: 256Mi}
  updateStrategy: {type: Auto}
