apiVersion: v1
kind: Namespace
metadata:
  name: attune-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
