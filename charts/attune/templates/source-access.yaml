{{- $account := include "attune.queryAccount" . }}
{{- if .Values.prometheusAuth.queryServiceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "attune.labels" . | nindent 4 }}
automountServiceAccountToken: false
{{- end }}
{{- $rules := list }}
{{- with $account }}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "serviceaccounts/token") "resourceNames" (list .) "verbs" (list "create")) }}
{{- end }}
{{- with list .Values.datadogAuth.existingSecret.name (.Values.prometheus.basicAuthSecret).name (.Values.prometheus.headersSecret).name | compact | uniq }}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "secrets") "resourceNames" . "verbs" (list "get")) }}
{{- end }}
{{- if and .Values.rbac.create $rules }}
{{- include "attune.grant" (dict "root" . "name" (print (include "attune.fullname" .) "-sources") "namespace" .Release.Namespace "rules" $rules) }}
{{- end }}
{{- if .Values.openshift.bindClusterMonitoringView }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ print (include "attune.fullname" .) "-monitoring-view" | quote }}
  labels:
    {{- include "attune.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cluster-monitoring-view
subjects:
  - kind: ServiceAccount
    name: {{ default (include "attune.serviceAccountName" .) $account | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
