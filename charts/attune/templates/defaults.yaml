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
      {{- range $field, $secret := pick $.Values.prometheus "basicAuthSecret" "headersSecret" }}
      {{- with $secret.name }}
      {{ $field }}: {name: {{ quote . }}}
      {{- end }}
      {{- end }}
      {{- with $.Values.prometheus.matchers }}
      matchers:
        {{- range $label, $value := . }}
        {{ quote $label }}: {{ quote $value }}
        {{- end }}
      {{- end }}
{{- else }}
{{- with .Values.prometheus }}
{{- if or .matchers (.basicAuthSecret).name (.headersSecret).name }}
{{- fail "prometheus.basicAuthSecret, headersSecret and matchers go with an address; set prometheus.address" }}
{{- end }}
{{- end }}
{{- end }}
