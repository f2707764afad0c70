---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: attune
rules:
- apiGroups:
  - attune.io
  resources:
  - attunedefaults
  - attunenamespacedefaults
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - attune.io
  resources:
  - attunepolicies
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - attune.io
  resources:
  - attunepolicies/status
  verbs:
  - update
- apiGroups:
  - attune.io
  resources:
  - attuneworkloads
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
