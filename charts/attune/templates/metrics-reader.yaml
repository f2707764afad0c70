{{- if include "attune.secureMetrics" . }}
{{- $name := print (include "attune.fullname" .) "-metrics-reader" }}
{{- if .Values.rbac.create }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name | quote }}
  labels:
    {{- include "attune.labels" . | nindent 4 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
{{- end }}
{{- if .Values.metrics.serviceMonitor.enabled }}
---
# Prometheus cannot check the agent's certificate, so it sends this account's token and not its own.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "attune.metadata" (list . "-metrics-reader") | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  {{- include "attune.metadata" (list . "-metrics-reader") | nindent 2 }}
  annotations:
    kubernetes.io/service-account.name: {{ $name | quote }}
{{- if .Values.rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name | quote }}
  labels:
    {{- include "attune.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ $name | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
