{{/*
Sorts the rules of files/role.yaml, which make generate writes from the markers
in pkg/agent, into three lists: "cluster" for cluster-scoped kinds, "namespaced"
for the namespaces that the agent serves, and "own" for its own namespace.
*/}}
{{- define "attune.rules" -}}
{{- $clusterScoped := list "namespaces" "nodes" "attunedefaults" "customresourcedefinitions"
  "selfsubjectreviews" "selfsubjectaccessreviews" "subjectaccessreviews" "tokenreviews" -}}
{{- /* Under recommendOnly every other kind is read-only, so a new write marker is denied by default. */ -}}
{{- $stillWritable := list "attunepolicies" "attuneworkloads" "attunedefaults" "attunenamespacedefaults"
  "events" "configmaps" "leases"
  "selfsubjectreviews" "selfsubjectaccessreviews" "subjectaccessreviews" "tokenreviews" -}}
{{- $sorted := merge (include "attune.webhookRules" . | fromYaml) (dict "cluster" list "namespaced" list "own" list) -}}
{{- range $document := .Files.Get "files/role.yaml" | splitList "\n---\n" -}}
  {{- $role := fromYaml $document -}}
  {{- range $rule := $role.rules -}}
    {{- if eq $role.kind "Role" -}}
      {{- $_ := set $sorted "own" (append $sorted.own $rule) -}}
    {{- else if $rule.nonResourceURLs -}}
      {{- $_ := set $sorted "cluster" (append $sorted.cluster $rule) -}}
    {{- else -}}
      {{- range $resource := $rule.resources -}}
        {{- $kind := splitList "/" $resource | first -}}
        {{- $verbs := $rule.verbs -}}
        {{- $unexported := and (eq $kind "configmaps") (eq (toString $.Values.rbac.exportConfigMaps) "false") -}}
        {{- if or $unexported (and $.Values.recommendOnly (not (has $kind $stillWritable))) -}}
          {{- $verbs = without $verbs "create" "update" "patch" "delete" "deletecollection" -}}
        {{- end -}}
        {{- if $verbs -}}
          {{- $scope := has $kind $clusterScoped | ternary "cluster" "namespaced" -}}
          {{- $one := merge (dict "resources" (list $resource) "verbs" $verbs) (omit $rule "resources" "verbs") -}}
          {{- $_ := set $sorted $scope (append (get $sorted $scope) $one) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toYaml $sorted -}}
{{- end -}}

{{/* A role and its binding to the agent. Takes root, name, rules and, for a Role, namespace. */}}
{{- define "attune.grant" -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" -}}
{{- $metadata := merge (pick . "name" "namespace") (dict "labels" (include "attune.labels" .root | fromYaml)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "attune.serviceAccountName" .root | quote }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end -}}
