# An OOM kill raises the memory request and limit at once, up to three times in a row.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: worker
spec:
  targetRef: {kind: Deployment, name: worker}
  memory:
    controlledValues: RequestsAndLimits
    maxAllowed: 4Gi
    oomBump: {}
  updateStrategy: {type: Auto}
