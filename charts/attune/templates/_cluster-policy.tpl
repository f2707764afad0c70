{{/*
Who creates the cluster policy: "release", "agent", or nobody if it is off. No object can be
applied before its CRD, which Helm adds only in an install, and kubectl not within one apply.
Without the CRD the manifest goes into a ConfigMap, and the agent creates it when it can.
*/}}
{{- define "attune.clusterPolicyCreator" -}}
{{- if ne (toString (.Values.clusterPolicy).enabled) "false" -}}
{{- or .Release.IsInstall (.Capabilities.APIVersions.Has "attune.io/v1alpha1/AttuneClusterPolicy") | ternary "release" "agent" -}}
{{- end -}}
{{- end -}}

{{- define "attune.clusterPolicy" -}}
{{- $spec := deepCopy ((.Values.clusterPolicy).spec | default dict) -}}
{{- $strategy := $spec.updateStrategy | default dict -}}
{{- if eq ($strategy.type | default "Recommend") "Recommend" -}}
  {{- /* Defaults that were written for a few policies must not make this one act in every namespace. */ -}}
  {{- $advice := dict "type" "Recommend" "initialSizing" false "templatePersistence" (dict "enabled" false) "export" (dict "configMap" false "pullRequest" (dict "enabled" false)) -}}
  {{- $_ := set $spec "updateStrategy" (mergeOverwrite $advice $strategy) -}}
{{- end -}}
{{- with include "attune.watchNamespaces" . | splitList "," | compact -}}
  {{- /* Another release may serve the other namespaces. */ -}}
  {{- $served := dict "matchExpressions" (list (dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" .)) -}}
  {{- $_ := set $spec "namespaceSelector" ($spec.namespaceSelector | default $served) -}}
{{- end -}}
apiVersion: attune.io/v1alpha1
kind: AttuneClusterPolicy
metadata:
  name: {{ include "attune.fullname" . | quote }}
  labels:
    {{- include "attune.labels" . | nindent 4 }}
  {{- if eq (include "attune.clusterPolicyCreator" .) "agent" }}
  # With these, a later upgrade adopts it.
  annotations:
    meta.helm.sh/release-name: {{ .Release.Name | quote }}
    meta.helm.sh/release-namespace: {{ .Release.Namespace | quote }}
  {{- end }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end -}}
