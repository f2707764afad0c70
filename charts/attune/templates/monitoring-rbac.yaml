{{- /* A server-side apply names its object, so even create can be confined to one name. */}}
{{- $name := include "attune.fullname" . }}
{{- $write := list "get" "create" "patch" }}
{{- $rules := list }}
{{- range $value := list "serviceMonitor" "prometheusRule" }}
{{- if (get $.Values.metrics $value).enabled }}
{{- $rules = append $rules (dict "apiGroups" (list "monitoring.coreos.com") "resources" (list (print (lower $value) "s")) "resourceNames" (list $name) "verbs" $write) }}
{{- end }}
{{- end }}
{{- if .Values.fleetReport.enabled }}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" (list (print $name "-fleet-report")) "verbs" $write) }}
{{- end }}
{{- if and .Values.rbac.create $rules }}
{{- include "attune.grant" (dict "root" . "name" (print $name "-monitoring") "namespace" .Release.Namespace "rules" $rules) }}
{{- end }}
