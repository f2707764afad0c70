{{- define "attune.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* Short enough to take a suffix such as "-metrics" and stay a legal Service name. */}}
{{- define "attune.fullname" -}}
{{- $name := include "attune.name" . -}}
{{- $full := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{- default $full .Values.fullnameOverride | replace "." "-" | trunc 53 | trimSuffix "-" -}}
{{- end -}}

{{- define "attune.serviceAccountName" -}}
{{- default (include "attune.fullname" .) .Values.serviceAccount.name -}}
{{- end -}}

{{- define "attune.selectorLabels" -}}
app.kubernetes.io/name: {{ include "attune.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: agent
{{- end -}}

{{- define "attune.labels" -}}
{{- $own := dict "app.kubernetes.io/version" .Chart.AppVersion "app.kubernetes.io/managed-by" .Release.Service -}}
{{- $_ := set $own "helm.sh/chart" (printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_") -}}
{{- include "attune.textMap" (merge (include "attune.selectorLabels" . | fromYaml) $own (.Values.commonLabels | default dict)) -}}
{{- end -}}

{{/* Labels and annotations must be strings, but --set makes true and 8080 otherwise. */}}
{{- define "attune.textMap" -}}
{{- $text := dict -}}
{{- range $key, $value := . -}}
{{- $_ := set $text $key (include "attune.scalar" $value) -}}
{{- end -}}
{{- toYaml $text -}}
{{- end -}}

{{/* Prints a value as it was typed: 1000000, not 1e+06. */}}
{{- define "attune.scalar" -}}
{{- kindIs "string" . | ternary . (toJson .) -}}
{{- end -}}

{{/* The name, namespace and labels of an object. Takes the root and a name suffix. */}}
{{- define "attune.metadata" -}}
{{- $root := first . -}}
name: {{ print (include "attune.fullname" $root) (last .) | quote }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "attune.labels" $root | nindent 2 }}
{{- end -}}

{{/* Names, from a list or from "a, b", as "a,b". */}}
{{- define "attune.names" -}}
{{- . | default list | join "," | nospace | splitList "," | compact | uniq | join "," -}}
{{- end -}}

{{- define "attune.watchNamespaces" -}}
{{- include "attune.names" .Values.watchNamespaces -}}
{{- end -}}

{{/* These two spell out their defaults, since helm upgrade --reuse-values leaves out a value that is new. */}}
{{- define "attune.secureMetrics" -}}
{{- if ne (toString .Values.metrics.secure) "false" }}true{{ end -}}
{{- end -}}

{{- define "attune.healthPort" -}}
{{- dig "port" 8081 (.Values.health | default dict) | int -}}
{{- end -}}

{{- define "attune.image" -}}
{{- with .Values.image -}}
{{- .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end -}}
{{- end -}}
{{- end -}}

{{/* The clusterSize preset, with the values that the user set in its place. */}}
{{- define "attune.size" -}}
{{- $size := get (.Files.Get "files/sizes.yaml" | fromYaml) .Values.clusterSize -}}
{{- range $key := keys $size -}}
{{- $_ := set $size $key (get $.Values $key | default (get $size $key)) -}}
{{- end -}}
{{- toYaml $size -}}
{{- end -}}
