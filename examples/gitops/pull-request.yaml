# Keeps one GitHub pull request with the sizes for a Kustomize overlay. First:
#   kubectl create secret generic forge --from-file=token=FILE
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: shop
spec:
  targetRef:
    kind: Deployment
    selector:
      matchLabels: {app.kubernetes.io/part-of: shop}
  updateStrategy:
    export:
      pullRequest:
        enabled: true
        repository: acme/manifests
        path: overlays/prod
        tokenSecretRef: {name: forge, key: token}
        labels: [right-sizing]
        # Remove this once `kubectl attune explain shop` shows the values you expect.
        dryRun: true
