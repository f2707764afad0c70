# Writes a ConfigMap of suggested sizes for each Deployment labelled tier=web.
# List them with: kubectl attune export
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: web
spec:
  targetRef:
    kind: Deployment
    selector:
      matchLabels: {tier: web}
  updateStrategy:
    export:
      configMap: true
