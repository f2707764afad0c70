# A JVM that needs far more CPU to start than to run. Initial sizing gives it the
# boost before it counts its CPUs.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: orders
spec:
  targetRef: {kind: Deployment, name: orders}
  runtimeProfile: java
  cpu:
    controlledValues: RequestsAndLimits
    maxAllowed: "4"
    startupBoost: {multiplier: "3", duration: 2m, excludeFromHistory: true}
  updateStrategy: {type: Auto}
