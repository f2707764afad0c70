# New pods start at the size that the running ones have proved.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: checkout
spec:
  targetRef: {kind: Deployment, name: checkout}
  updateStrategy: {type: Auto}
