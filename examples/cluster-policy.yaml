# Resizes the Deployments and StatefulSets of every namespace labelled env=staging, present and future.
apiVersion: attune.io/v1alpha1
kind: AttuneClusterPolicy
metadata:
  name: staging
spec:
  namespaceSelector:
    matchLabels: {env: staging}
  kinds: [{kind: Deployment}, {kind: StatefulSet}]
  # Above the chart's own, which has 100.
  weight: 200
  updateStrategy:
    type: Auto
