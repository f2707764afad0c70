{{- if and .Values.metrics.serviceMonitor.enabled (not .Values.metrics.service.enabled) }}
{{- fail "metrics.serviceMonitor.enabled needs metrics.service.enabled=true, since a ServiceMonitor finds pods through their Service" }}
{{- end }}
{{- /* The agent applies each manifest once its CRD exists, so the chart installs without them. */}}
{{- range $value := list "serviceMonitor" "prometheusRule" }}
{{- if (get $.Values.metrics $value).enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "attune.metadata" (list $ (print "-" (lower $value))) | nindent 2 }}
data:
  manifest.yaml: |
    {{- include (print "attune." $value) $ | nindent 4 }}
{{- end }}
{{- end }}
