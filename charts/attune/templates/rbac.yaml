{{- if .Values.rbac.create }}
{{- $rules := include "attune.rules" . | fromYaml }}
{{- $name := include "attune.fullname" . }}
{{- $watched := include "attune.watchNamespaces" . | splitList "," | compact }}
{{- $clusterWide := empty $watched | ternary (concat $rules.cluster $rules.namespaced) $rules.cluster }}
{{- include "attune.grant" (dict "root" . "name" $name "rules" $clusterWide) }}
{{- range $watched }}
{{- include "attune.grant" (dict "root" $ "name" $name "namespace" . "rules" $rules.namespaced) }}
{{- end }}
{{- $secretNamespaces := include "attune.names" .Values.rbac.secretNamespaces | splitList "," | compact }}
{{- if not (has "*" $secretNamespaces) }}
{{- $getSecrets := get (.Files.Get "files/optional-rules.yaml" | fromYaml) "rbac.secretNamespaces" }}
{{- range $secretNamespaces }}
{{- include "attune.grant" (dict "root" $ "name" (print $name "-secrets") "namespace" . "rules" $getSecrets) }}
{{- end }}
{{- end }}
{{- include "attune.grant" (dict "root" . "name" (print $name "-self") "namespace" .Release.Namespace "rules" $rules.own) }}
{{- end }}
