{{- $creator := include "attune.clusterPolicyCreator" . }}
{{- $name := include "attune.fullname" . }}
{{- if eq $creator "release" }}
{{ include "attune.clusterPolicy" . }}
{{- else if eq $creator "agent" }}
# The agent creates this policy once, when its CRD exists. After that, edit or delete the policy itself.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "attune.metadata" (list . "-cluster-policy") | nindent 2 }}
data:
  manifest.yaml: |
    {{- include "attune.clusterPolicy" . | nindent 4 }}
{{- if .Values.rbac.create }}
{{- /* A server-side apply names its object, so even create can be confined to one name. */}}
{{- $policy := dict "apiGroups" (list "attune.io") "resources" (list "attuneclusterpolicies") "resourceNames" (list $name) "verbs" (list "create" "patch") }}
{{- $source := dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" (list (print $name "-cluster-policy")) "verbs" (list "get" "patch") }}
{{- include "attune.grant" (dict "root" . "name" (print $name "-cluster-policy") "rules" (list $policy)) }}
{{- include "attune.grant" (dict "root" . "name" (print $name "-cluster-policy") "namespace" .Release.Namespace "rules" (list $source)) }}
{{- end }}
{{- end }}
