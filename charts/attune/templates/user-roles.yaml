{{- if .Values.rbac.aggregate }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "attune.fullname" . }}-view
  labels:
    {{- include "attune.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [attune.io]
    resources: [attunepolicies, attuneworkloads, attunerequests, attunenamespacedefaults, attunedefaults, attuneclusterpolicies]
    verbs: [get, list, watch]
  # The archives are cluster-scoped, so a RoleBinding does not open them.
  - apiGroups: [attune.io]
    resources: [attuneledgers, attuneledgerarchives]
    verbs: [get, list, watch]
---
# No role writes attuneworkloads: the agent acts on what they hold. Nor does one write
# the cluster-scoped kinds, which may use the agent's credentials.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "attune.fullname" . }}-edit
  labels:
    {{- include "attune.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [attune.io]
    resources: [attunepolicies, attunerequests, attunenamespacedefaults]
    verbs: [create, update, patch, delete, deletecollection]
{{- end }}
