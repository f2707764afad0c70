{{- if .Values.metrics.service.enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "attune.metadata" (list . "-metrics") | nindent 2 }}
  {{- with .Values.metrics.service.annotations }}
  annotations:
    {{- include "attune.textMap" . | nindent 4 }}
  {{- end }}
spec:
  selector:
    {{- include "attune.selectorLabels" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ .Values.metrics.port }}, targetPort: metrics}
{{- end }}
