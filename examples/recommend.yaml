# Start here: recommendations for one Deployment, and no changes.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: web
spec:
  targetRef: {kind: Deployment, name: web}
  metricsSource:
    prometheus:
      address: http://prometheus-server.monitoring
