{{/* The ServiceAccount whose short-lived tokens go to Prometheus, if there is one. */}}
{{- define "attune.queryAccount" -}}
{{- with .Values.prometheusAuth.queryServiceAccount -}}
{{- if .name }}{{ .name }}{{ else if .create }}{{ include "attune.fullname" $ }}-prometheus-query{{ end -}}
{{- end -}}
{{- end -}}

{{/* The flags that say what the agent lends to metrics sources, as a YAML map. */}}
{{- define "attune.sourceFlags" -}}
{{- $auth := .Values.prometheusAuth -}}
{{- $datadog := .Values.datadogAuth.existingSecret -}}
{{- $discovery := .Values.prometheus.discoveryNamespaces -}}
{{- if .Capabilities.APIVersions.Has "project.openshift.io/v1" -}}
{{- /* There any user may create a namespace, unless its name starts with openshift- or kube-. */ -}}
{{- $discovery = $discovery | default (list "openshift-monitoring") -}}
{{- end -}}
{{- toYaml (dict
  "prometheus-use-service-account-token" (or $auth.useServiceAccountToken .Values.openshift.bindClusterMonitoringView "")
  "prometheus-query-service-account" (include "attune.queryAccount" .)
  "prometheus-ca-file" $auth.caFile
  "prometheus-discovery-namespaces" (join "," $discovery)
  "datadog-api-key-secret" $datadog.name
  "datadog-api-key-secret-key" (and $datadog.name $datadog.key)
  "allowed-credential-hosts" (join "," .Values.tenancy.allowedCredentialHosts)
  "allowed-private-hosts" (join "," .Values.tenancy.allowedPrivateHosts)
  "allowed-role-arns" (join "," .Values.tenancy.allowedRoleArns)
  "allowed-vpa-namespaces" (join "," .Values.tenancy.allowedVpaNamespaces)
) -}}
{{- end -}}
