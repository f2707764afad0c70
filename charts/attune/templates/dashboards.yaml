{{- $values := .Values.metrics.dashboards }}
{{- if $values.enabled }}
{{- range $path, $content := .Files.Glob "files/dashboards/*.json" }}
{{- $name := printf "%s-dashboard-%s" (include "attune.fullname" $) (base $path | trimSuffix ".json" | trimPrefix "attune-") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "attune.monitoringMetadata" (dict "root" $ "name" $name "values" $values) | nindent 2 }}
data:
  {{ base $path }}: |
    {{- toString $content | nindent 4 }}
{{- end }}
{{- end }}
