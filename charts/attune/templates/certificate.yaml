{{- if and .Values.webhooks.enabled .Values.webhooks.certManager.enabled }}
{{- $name := print (include "attune.fullname" .) "-webhook" }}
{{- $issuer := .Values.webhooks.certManager.issuerRef }}
{{- if not $issuer }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "attune.metadata" (list . "-webhook") | nindent 2 }}
spec:
  selfSigned: {}
---
{{- end }}
# No cainjector annotation: the agent keeps the old CA trusted through a renewal.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "attune.metadata" (list . "-webhook") | nindent 2 }}
spec:
  secretName: {{ $name | quote }}
  dnsNames: [{{ printf "%s.%s.svc" $name .Release.Namespace | quote }}]
  issuerRef:
    {{- toYaml ($issuer | default (dict "kind" "Issuer" "name" $name)) | nindent 4 }}
{{- end }}
