{{/*
Sorts the rules of files/role.yaml, which make generate writes from the markers in
pkg/agent, and those of files/optional-rules.yaml that are on, into three lists:
"cluster" for cluster-scoped kinds, "namespaced" for the namespaces that the agent
serves, and "own" for its own namespace.
*/}}
{{- define "attune.rules" -}}
{{- $clusterScoped := list "namespaces" "nodes" "attunedefaults" "attuneclusterpolicies" "customresourcedefinitions"
  "attuneledgerarchives" "servicecidrs" "selfsubjectreviews" "selfsubjectaccessreviews" "subjectaccessreviews" "tokenreviews" -}}
{{- /* Under recommendOnly every other kind is read-only, so a new write marker is denied by default. */ -}}
{{- $stillWritable := list "attunepolicies" "attuneclusterpolicies" "attuneworkloads" "attunerequests" "attunedefaults" "attunenamespacedefaults"
  "attuneledgers" "attuneledgerarchives" "events" "configmaps" "leases"
  "selfsubjectreviews" "selfsubjectaccessreviews" "subjectaccessreviews" "tokenreviews" -}}
{{- $sorted := merge (include "attune.webhookRules" . | fromYaml) (dict "cluster" list "namespaced" list "own" list) -}}
{{- $rules := list -}}
{{- range $document := .Files.Get "files/role.yaml" | splitList "\n---\n" -}}
  {{- $role := fromYaml $document -}}
  {{- if eq $role.kind "Role" -}}
    {{- $_ := set $sorted "own" (concat $sorted.own $role.rules) -}}
  {{- else -}}
    {{- $rules = concat $rules ($role.rules | default list) -}}
  {{- end -}}
{{- end -}}
{{- $secure := include "attune.secureMetrics" . -}}
{{- $on := dict
  "rbac.secretNamespaces" (include "attune.names" .Values.rbac.secretNamespaces | splitList "," | has "*")
  "rbac.exportConfigMaps" .Values.rbac.exportConfigMaps
  "rbac.writeTemplates" .Values.rbac.writeTemplates
-}}
{{- $optional := .Files.Get "files/optional-rules.yaml" | fromYaml -}}
{{- range $value, $more := $optional -}}
  {{- if get $on $value -}}
    {{- $rules = concat $rules $more -}}
  {{- end -}}
{{- end -}}
{{- /* The Secrets that an AttuneDefaults names may be in the agent's namespace, which it need not serve. */ -}}
{{- if get $on "rbac.secretNamespaces" -}}
  {{- $_ := set $sorted "own" (concat $sorted.own (get $optional "rbac.secretNamespaces")) -}}
{{- end -}}
{{- if $secure -}}
  {{- $rules = append $rules (dict "apiGroups" (list "authentication.k8s.io") "resources" (list "tokenreviews") "verbs" (list "create")) -}}
{{- end -}}
{{- range $rule := $rules -}}
  {{- range $resource := $rule.resources -}}
    {{- $kind := splitList "/" $resource | first -}}
    {{- $verbs := $rule.verbs -}}
    {{- if and $.Values.recommendOnly (not (has $kind $stillWritable)) -}}
      {{- $verbs = without $verbs "create" "update" "patch" "delete" "deletecollection" -}}
    {{- end -}}
    {{- if $verbs -}}
      {{- $scope := has $kind $clusterScoped | ternary "cluster" "namespaced" -}}
      {{- $one := merge (dict "resources" (list $resource) "verbs" $verbs) (omit $rule "resources" "verbs") -}}
      {{- $_ := set $sorted $scope (append (get $sorted $scope) $one) -}}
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
