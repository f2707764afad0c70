---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: attune
rules:
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
