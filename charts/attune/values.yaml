image:
  # No image is published yet: build one and name it here.
  repository: localhost/attune
  # Defaults to the chart's appVersion.
  tag: ""
  # sha256:..., used in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

prometheus:
  # The address for policies that name no metrics source. The chart keeps it in
  # an AttuneDefaults object named after the release.
  address: ""
  # A Secret in the agent's namespace, with the keys username and password for that address.
  basicAuthSecret:
    name: ""
  # A Secret there whose keys are headers to send to it.
  headersSecret:
    name: ""
  # The labels that pick this cluster in a store that several share, such as {cluster: eu-1}.
  matchers: {}
  # The only namespaces in which to look for a Prometheus when there is no address. What is found in
  # them serves every namespace. Empty means all, with only the usual monitoring namespaces serving others,
  # and only if a pod there may list pods in all namespaces.
  # On OpenShift, where any user may create a namespace, it means openshift-monitoring.
  discoveryNamespaces: []

# An AttuneClusterPolicy named after the release. It covers each workload that no policy of its namespace selects.
clusterPolicy:
  enabled: true
  # Its spec. While the type is Recommend, it inherits nothing that writes to pods, templates, ConfigMaps or Git.
  spec:
    updateStrategy:
      type: Recommend

# The agent's own credentials go only to an address from an AttuneDefaults, a cluster policy or tenancy.allowedCredentialHosts.
prometheusAuth:
  # Sends the agent's ServiceAccount token. A queryServiceAccount is safer.
  useServiceAccountToken: false
  # Sends ten-minute tokens of a ServiceAccount that can do nothing else.
  queryServiceAccount:
    create: false
    # An existing one, or another name than FULLNAME-prometheus-query.
    name: ""
  # A mounted file of more authorities to trust. Defaults to OpenShift's service CA, where there is one.
  caFile: ""
openshift:
  # Lets the query ServiceAccount, or else the agent's, use the Thanos Querier, and sends its token.
  bindClusterMonitoringView: false
datadogAuth:
  # A Secret in the release's namespace, for the Datadog of an AttuneDefaults. Its key app-key holds the application key.
  existingSecret:
    name: ""
    key: api-key

# What a policy or an AttuneNamespaceDefaults may ask for. See docs/security.md.
tenancy:
  # HOST[:PORT][/PATH], over https.
  allowedCredentialHosts: []
  # Hosts on private networks that it may name as its Prometheus, beside the Services
  # of its own and the monitoring namespaces. * stands for part of one label.
  allowedPrivateHosts: []
  # * and {namespace} are expanded.
  allowedRoleArns: []
  allowedVpaNamespaces: []

# Namespaces to serve, which must exist. Empty means all. With a list, the agent
# gets Roles in those namespaces, and cluster-wide access to cluster-scoped kinds only.
watchNamespaces: []

# Gives the agent no write access to pods, workloads or autoscalers.
recommendOnly: false

webhooks:
  # Validates policies and defaults when they are applied. Initial sizing needs it too.
  enabled: true
  # Fail refuses them while the agent is down. Ignore stores them unchecked.
  failurePolicy: Fail
  port: 9443
  certManager:
    # Has cert-manager issue the certificate, in place of the agent.
    enabled: false
    # Such as {kind: ClusterIssuer, name: internal}. Empty adds a self-signed Issuer.
    issuerRef: {}

initialSizing:
  # Installs the webhook that sizes new pods. It is not called in a namespace labelled
  # attune.io/initial-sizing=disabled, and in kube-* only with the value enabled.
  # recommendOnly leaves it out.
  enabled: true

# small, medium, large or xlarge: a preset for resources and for the three values
# after this one. See files/sizes.yaml.
clusterSize: small
maxConcurrentReconciles: null
prometheusQPS: null
prometheusBurst: null
# Replaces the preset's resources as a whole.
resources: {}

# How many workloads may be on their way down at once, over all shards. Unset, it
# is 10, or a tenth of the workloads if that is more.
maxConcurrentDecreases: null

# The longest random delay after a cooldown ends or a window opens, such as 30s.
requeueJitter: null

# A duration such as 10m. Unset, this and the next value are the agent's defaults.
prometheusTimeout: null
# The most series that one workload may have.
maxPrometheusSeries: null

logging:
  # error, info, debug, or a verbosity such as 2.
  level: info
  # json or text.
  format: json

# How many agents share the namespaces, each in a Deployment of its own with
# replicaCount pods. See docs/sharding.md.
shards: 1

# Replicas beyond the first stand by, and need leader election.
replicaCount: 1
leaderElection:
  enabled: true

serviceAccount:
  create: true
  # Defaults to the release's full name.
  name: ""
  annotations: {}

rbac:
  # The agent's own roles and bindings.
  create: true
  # Adds Attune's kinds to the built-in view, edit and admin roles.
  aggregate: true
  # A policy that needs one of the next three says so, and kubectl attune doctor
  # prints the upgrade.
  # Namespaces, which must exist, in which the agent may get a Secret that a
  # policy names. "*" means its own and all that it serves.
  secretNamespaces: []
  # Lets it list and write ConfigMaps, for export.configMap.
  exportConfigMaps: false
  # Lets it patch workloads, and create pods for a dry run, for templatePersistence.
  # recommendOnly overrides it.
  writeTemplates: false

# For a control plane that cannot reach pod addresses, as on EKS with an overlay
# network. webhooks.port, metrics.port and health.port must then be free on the nodes.
hostNetwork: false

health:
  port: 8081

metrics:
  port: 8080
  # Serves HTTPS, and only to a token that is bound to the ClusterRole
  # FULLNAME-metrics-reader. The ServiceMonitor has such a token.
  secure: true
  service:
    enabled: true
    annotations: {}
  # The agent creates these two objects once the Prometheus Operator's CRDs exist.
  serviceMonitor:
    enabled: false
    # What your Prometheus selects it by.
    labels: {}
    # Such as 30s. Unset, it is your Prometheus's.
    interval: null
    relabelings: []
    metricRelabelings: []
  prometheusRule:
    enabled: false
    labels: {}
    # Added to every alert.
    alertLabels: {}
    # Where docs/runbooks is published, for each alert's runbook_url.
    runbookBaseURL: ""
    # Each also takes "for" and "severity". files/alerts.yaml has their defaults.
    rules:
      agentDown: {enabled: true}
      agentStalled: {enabled: true}
      dependencyMissing: {enabled: true}
      policyNotReady: {enabled: true}
      dataStale: {enabled: true}
      syncFailed: {enabled: true}
      thrashingDetected: {enabled: true}
      resizeDeferred: {enabled: true}
      revertFailures: {enabled: true}
      highRevertRate: {enabled: true}
      decreasesStopped: {enabled: true}
      oomBumpCapped: {enabled: true}
      memoryLimitUnsafe: {enabled: true}
      gitOpsPRFailures: {enabled: true}
  # Grafana dashboards, as ConfigMaps for its sidecar.
  dashboards:
    enabled: false
    # Defaults to the release's.
    namespace: ""
    labels: {grafana_dashboard: "1"}
    annotations: {}

# A summary of all policies, in the ConfigMap RELEASE-fleet-report.
fleetReport:
  enabled: false
  # This cluster's name in the report.
  cluster: ""
  interval: 5m

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

networkPolicy:
  enabled: false
  # NetworkPolicy peers that may read /metrics. Empty means any.
  metricsFrom: []
  # NetworkPolicy egress rules. Empty leaves egress open; a list must allow DNS,
  # the API server and the metrics backend.
  egress: []

podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""

nameOverride: ""
fullnameOverride: ""
# Added to every object.
commonLabels: {}
podLabels: {}
podAnnotations: {}

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
