{{/* Not empty if the release has the webhook that sizes new pods. */}}
{{- define "attune.sizesNewPods" -}}
{{- if and .Values.webhooks.enabled .Values.initialSizing.enabled (not .Values.recommendOnly) }}true{{ end -}}
{{- end -}}

{{/* AKS edits the namespaceSelector of a configuration without this annotation, and Helm's next upgrade then conflicts. */}}
{{- define "attune.webhookMetadata" -}}
name: {{ include "attune.fullname" . | quote }}
labels:
  {{- include "attune.labels" . | nindent 2 }}
annotations:
  admissions.enforcer/disabled: "true"
{{- end -}}

{{/* The rules that the webhooks need. They name the release's own objects, which a marker cannot. */}}
{{- define "attune.webhookRules" -}}
{{- if .Values.webhooks.enabled -}}
{{- $name := include "attune.fullname" . -}}
{{- $issues := not .Values.webhooks.certManager.enabled -}}
cluster:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [{{ $name | quote }}]
    verbs: [get, update]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ $name | quote }}]
    verbs: [get{{ if include "attune.sizesNewPods" . }}, update{{ end }}]
  {{- if include "attune.watchNamespaces" . }}
  # Policies are validated in every namespace.
  - apiGroups: [attune.io]
    resources: [attunenamespacedefaults]
    verbs: [list]
  {{- end }}
own:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ print $name "-webhook" | quote }}]
    verbs: [get{{ if $issues }}, update{{ end }}]
  {{- if $issues }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  {{- end }}
{{- end -}}
{{- end -}}
