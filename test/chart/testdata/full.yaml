# Every optional object and field, with labels as people type them.
image: {repository: registry.example.com/attune, tag: v1}
imagePullSecrets: [{name: registry}]
prometheus: {address: "http://prometheus.monitoring:9090"}
watchNamespaces: [default]
replicaCount: 2
serviceAccount: {annotations: {example.com/account: 123456789012}}
metrics:
  port: 9100
  service: {annotations: {prometheus.io/scrape: true, prometheus.io/port: 9100}}
  serviceMonitor: {enabled: true, labels: {release: prometheus}, interval: 30s, relabelings: [{action: labeldrop, regex: pod}]}
  prometheusRule: {enabled: true, alertLabels: {page: true}, rules: {syncFailed: {for: 2h}}}
  dashboards: {enabled: true, namespace: default, labels: {grafana_dashboard: 1}, annotations: {grafana_folder: Attune}}
fleetReport: {enabled: true, cluster: eu west}
podDisruptionBudget: {maxUnavailable: 50%}
networkPolicy:
  enabled: true
  metricsFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
  egress: [{ports: [{port: 443}]}]
commonLabels: {team: platform, cost-centre: 4200}
podLabels: {mesh: false, app.kubernetes.io/name: ignored}
podAnnotations: {example.com/note: "a: b"}
tolerations: [{key: system, operator: Exists}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: pool, operator: Exists}]}}
topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}]
priorityClassName: system-cluster-critical
extraEnv: [{name: NO_PROXY, value: .svc}]
extraVolumes: [{name: scratch, emptyDir: {}}]
extraVolumeMounts: [{name: scratch, mountPath: /scratch}]
