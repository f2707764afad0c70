{{- with .Values.prometheus.address }}
apiVersion: attune.io/v1alpha1
kind: AttuneDefaults
metadata:
  name: {{ include "attune.fullname" $ | quote }}
  labels:
    {{- include "attune.labels" $ | nindent 4 }}
spec:
  metricsSource:
    prometheus:
      address: {{ quote . }}
{{- end }}
