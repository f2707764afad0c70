{{/* The monitoring objects that are on, as a list of the names of their ConfigMaps. */}}
{{- define "attune.monitoringConfigMaps" -}}
{{- $names := list -}}
{{- range $value := list "serviceMonitor" "prometheusRule" -}}
  {{- if (get $.Values.metrics $value).enabled -}}
    {{- $names = append $names (printf "%s-%s" (include "attune.fullname" $) (lower $value)) -}}
  {{- end -}}
{{- end -}}
{{- join "," $names -}}
{{- end -}}

{{/* A name, a namespace, and the chart's labels with more. Takes root, name and values. */}}
{{- define "attune.monitoringMetadata" -}}
name: {{ .name | quote }}
namespace: {{ .values.namespace | default .root.Release.Namespace | quote }}
labels:
  {{- include "attune.textMap" (merge (include "attune.labels" .root | fromYaml) (.values.labels | default dict)) | nindent 2 }}
{{- with .values.annotations }}
annotations:
  {{- include "attune.textMap" . | nindent 2 }}
{{- end }}
{{- end -}}

{{- define "attune.serviceMonitor" -}}
{{- $values := .Values.metrics.serviceMonitor -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "attune.monitoringMetadata" (dict "root" . "name" (include "attune.fullname" .) "values" $values) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "attune.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: metrics
      # The namespace label is the workload's, and must not become the agent's.
      honorLabels: true
      {{- if include "attune.secureMetrics" . }}
      scheme: https
      tlsConfig: {insecureSkipVerify: true}
      authorization:
        credentials: {name: {{ print (include "attune.fullname" .) "-metrics-reader" | quote }}, key: token}
      {{- end }}
      {{- range $field := list "interval" "relabelings" "metricRelabelings" }}
      {{- with get $values $field }}
      {{- toYaml (dict $field .) | nindent 6 }}
      {{- end }}
      {{- end }}
{{- end -}}

{{/* The rules of files/alerts.yaml that are on. AttuneSyncFailed's values are under syncFailed. */}}
{{- define "attune.prometheusRule" -}}
{{- $values := .Values.metrics.prometheusRule -}}
{{- $switches := dict -}}
{{- range $key, $switch := $values.rules -}}
  {{- $_ := set $switches (print "attune" (lower $key)) $switch -}}
{{- end -}}
{{- $group := first (.Files.Get "files/alerts.yaml" | fromYaml).groups -}}
{{- $rules := list -}}
{{- range $rule := $group.rules -}}
  {{- $switch := get $switches (lower $rule.alert) | default dict -}}
  {{- if dig "enabled" true $switch -}}
    {{- $_ := set $rule "for" ($switch.for | default $rule.for) -}}
    {{- $_ := set $rule.labels "severity" ($switch.severity | default $rule.labels.severity) -}}
    {{- $_ := merge $rule.labels (include "attune.textMap" $values.alertLabels | fromYaml) -}}
    {{- with $values.runbookBaseURL -}}
      {{- $_ := set $rule.annotations "runbook_url" (printf "%s/%s.md" (trimSuffix "/" .) $rule.alert) -}}
    {{- end -}}
    {{- $rules = append $rules $rule -}}
  {{- end -}}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "attune.monitoringMetadata" (dict "root" . "name" (include "attune.fullname" .) "values" $values) | nindent 2 }}
spec:
  groups:
    {{- toYaml (list (dict "name" $group.name "rules" $rules)) | nindent 4 }}
{{- end -}}
