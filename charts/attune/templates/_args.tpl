{{/* The agent's flags, as a YAML list. A flag whose value is unset is left out. */}}
{{- define "attune.args" -}}
{{- $size := include "attune.size" . | fromYaml -}}
{{- $flags := dict
  "metrics-bind-address" (printf ":%d" (int .Values.metrics.port))
  "metrics-secure" (not (empty (include "attune.secureMetrics" .)))
  "health-probe-bind-address" (print ":" (include "attune.healthPort" .))
  "leader-elect" .Values.leaderElection.enabled
  "enable-webhooks" .Values.webhooks.enabled
  "webhook-name" (include "attune.fullname" .)
  "webhook-bind-address" (printf ":%d" (int .Values.webhooks.port))
  "webhook-issue-certificate" (not .Values.webhooks.certManager.enabled)
  "log-level" .Values.logging.level
  "log-format" .Values.logging.format
  "watch-namespaces" (include "attune.watchNamespaces" .)
  "max-concurrent-reconciles" $size.maxConcurrentReconciles
  "max-concurrent-decreases" .Values.maxConcurrentDecreases
  "prometheus-qps" $size.prometheusQPS
  "prometheus-burst" $size.prometheusBurst
  "prometheus-timeout" .Values.prometheusTimeout
  "max-prometheus-series" .Values.maxPrometheusSeries
  "requeue-jitter" .Values.requeueJitter
-}}
{{- $_ := set $flags "monitoring-configmaps" (include "attune.monitoringConfigMaps" .) -}}
{{- if eq (include "attune.clusterPolicyCreator" .) "agent" -}}
{{- $_ := set $flags "cluster-policy-configmap" (print (include "attune.fullname" .) "-cluster-policy") -}}
{{- end -}}
{{- if .Values.fleetReport.enabled -}}
{{- $_ := merge $flags (dict
  "fleet-report-enabled" true
  "fleet-report-configmap" (print (include "attune.fullname" .) "-fleet-report")
  "fleet-report-cluster" .Values.fleetReport.cluster
  "fleet-report-interval" .Values.fleetReport.interval
) -}}
{{- end -}}
{{- $flags = merge $flags (include "attune.sourceFlags" . | fromYaml) -}}
{{- $args := list -}}
{{- range $flag, $value := $flags -}}
{{- if not (or (kindIs "invalid" $value) (eq (toString $value) "")) -}}
{{- $args = append $args (printf "--%s=%s" $flag (include "attune.scalar" $value)) -}}
{{- end -}}
{{- end -}}
{{- toYaml (concat $args (.Values.extraArgs | default list)) -}}
{{- end -}}
