---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: attune
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - podtemplates
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - limitranges
  - namespaces
  - nodes
  - resourcequotas
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - pods/eviction
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - pods/resize
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - list
- apiGroups:
  - apps
  resources:
  - controllerrevisions
  - daemonsets
  - deployments
  - replicasets
  - statefulsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - argoproj.io
  resources:
  - rollouts
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - attune.io
  resources:
  - attuneclusterpolicies
  - attunedefaults
  - attunenamespacedefaults
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - attune.io
  resources:
  - attuneclusterpolicies/status
  - attunepolicies/status
  - attuneworkloads/status
  verbs:
  - update
- apiGroups:
  - attune.io
  resources:
  - attuneledgerarchives
  - attuneledgers
  verbs:
  - create
  - delete
  - list
  - update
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
  - attunerequests
  verbs:
  - delete
  - get
  - list
  - watch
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
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - autoscaling
  resources:
  - horizontalpodautoscalers
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - autoscaling.k8s.io
  resources:
  - verticalpodautoscalers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - batch
  resources:
  - cronjobs
  - jobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - keda.sh
  resources:
  - scaledobjects
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - monitoring.coreos.com
  resources:
  - prometheuses
  verbs:
  - list
- apiGroups:
  - networking.k8s.io
  resources:
  - servicecidrs
  verbs:
  - list
- apiGroups:
  - policy
  resources:
  - poddisruptionbudgets
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: attune
  namespace: attune-system
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
