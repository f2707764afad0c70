---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: attunedefaults.attune.io
spec:
  group: attune.io
  names:
    categories:
    - attune
    kind: AttuneDefaults
    listKind: AttuneDefaultsList
    plural: attunedefaults
    shortNames:
    - ad
    singular: attunedefaults
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.updateStrategy.type
      name: Type
      type: string
    - jsonPath: .spec.metricsSource.prometheus.address
      name: Prometheus
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          AttuneDefaults supplies the values that policies and namespace defaults
          leave unset, for the whole cluster. Of several, the first by name counts,
          and then the chart's.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Values for every policy in the cluster. Each field is inherited
              alone.
            properties:
              controlledResources:
                description: |-
                  The resources to size. The other keeps its request and its limit.
                  Default: [cpu, memory].
                items:
                  description: ControlledResource is cpu or memory.
                  enum:
                  - cpu
                  - memory
                  type: string
                maxItems: 2
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              costPricing:
                description: The prices behind savings estimates. A month is 730 hours.
                properties:
                  cpuPerCoreHour:
                    description: 'The price of one core for one hour. Default: "0.031".'
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                    x-kubernetes-int-or-string: true
                  memoryPerGiBHour:
                    description: 'The price of one GiB for one hour. Default: "0.004".'
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                    x-kubernetes-int-or-string: true
                  nodes:
                    description: The prices of whole nodes, for `kubectl attune nodes`.
                      Only in AttuneDefaults.
                    items:
                      description: NodePrice is the price of one type of node.
                      properties:
                        capacityType:
                          description: on-demand, spot or reserved. Without it, the
                            price is for each capacity type that has none of its own.
                          maxLength: 63
                          type: string
                        instanceType:
                          description: The value of the nodes' label node.kubernetes.io/instance-type.
                          maxLength: 63
                          type: string
                        perHour:
                          description: The price of one node for one hour, such as
                            "0.768".
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                          x-kubernetes-int-or-string: true
                      required:
                      - instanceType
                      - perHour
                      type: object
                    maxItems: 5000
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              cpu:
                description: How CPU is sized.
                properties:
                  allowDecrease:
                    description: 'Whether the request may fall. Default: true for
                      CPU, false for memory.'
                    type: boolean
                  burstSensitivity:
                    description: |-
                      How much is added for each doubling of the peak over the 95th percentile,
                      once the peak is more than three times as high. 0 to 1. Default: "0.1".
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                    x-kubernetes-int-or-string: true
                  controlledValues:
                    description: |-
                      RequestsOnly leaves the limit alone. RequestsAndLimits keeps the ratio of
                      limit to request, and never creates a limit. Default: RequestsOnly.
                    enum:
                    - RequestsOnly
                    - RequestsAndLimits
                    type: string
                  estimator:
                    description: |-
                      How usage becomes a size. Percentile takes a percentile and adds margins.
                      Adaptive chooses its own margin from the workload's history, and ignores
                      percentile, overhead and burstSensitivity. Default: Percentile.
                    enum:
                    - Percentile
                    - Adaptive
                    type: string
                  limitMultiplier:
                    description: |-
                      Sets the limit to this many times the request, in place of the present
                      ratio. 1 to 100. Needs controlledValues: RequestsAndLimits.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                    x-kubernetes-int-or-string: true
                  maxAllowed:
                    description: 'The largest request to recommend. Default: no ceiling.'
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  maxChangePercent:
                    description: |-
                      The most that one change moves the request, in percent, 1 to 100.
                      Default: 50 for CPU, 30 for memory.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  maxDecreasePercent:
                    description: Overrides maxChangePercent for decreases. 1 to 100.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  maxIncreasePercent:
                    description: Overrides maxChangePercent for increases. 1 to 10000.
                    format: int32
                    maximum: 10000
                    minimum: 1
                    type: integer
                  maxLimit:
                    description: The largest limit to set under RequestsAndLimits.
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  minAllowed:
                    description: 'The smallest request to recommend. Default: 1m for
                      CPU, 4Mi for memory.'
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  minLimit:
                    description: The smallest limit to set under RequestsAndLimits.
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  overhead:
                    description: |-
                      The percentage added to the percentile, 0 to 1000. Default: "20" for CPU,
                      "30" for memory.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                    x-kubernetes-int-or-string: true
                  percentile:
                    description: |-
                      The percentile of usage to start from: 50, 90, 95 or 99. The higher of the
                      whole window's and the busiest hour of the day's counts. Default: 95 for
                      CPU, 99 for memory.
                    enum:
                    - 50
                    - 90
                    - 95
                    - 99
                    format: int32
                    type: integer
                  risk:
                    description: 'How much risk of running short the Adaptive estimator
                      takes. Default: Low.'
                    enum:
                    - Low
                    - Moderate
                    type: string
                  startupBoost:
                    description: Gives containers more CPU while they start. Off unless
                      set.
                    properties:
                      duration:
                        description: How long the boost lasts. 10s to 1h. Required
                          here or in the defaults.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 90s, 5m, 1h30m, 7d or
                            2w
                          rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                      excludeFromHistory:
                        description: 'Leaves CPU samples from the boost out of the
                          recommendation. Default: false.'
                        type: boolean
                      multiplier:
                        description: |-
                          How many times the recommended CPU a starting container gets, capped by
                          maxAllowed. Above 1, up to 10. Required here or in the defaults.
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                        x-kubernetes-int-or-string: true
                    type: object
                  surge:
                    description: |-
                      Follows a sudden rise in usage that the long window would dilute. Off
                      unless set; surge: {} turns it on with its defaults.
                    properties:
                      percentile:
                        description: 'The percentile of the short window: 50, 90,
                          95 or 99. Default: 99.'
                        enum:
                        - 50
                        - 90
                        - 95
                        - 99
                        format: int32
                        type: integer
                      triggerRatio:
                        description: |-
                          How many times the long percentile the short one must reach. Above 1.
                          Default: "1.5".
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                        x-kubernetes-int-or-string: true
                      window:
                        description: |-
                          The length of the short window, from 5m up to the historyWindow. It must
                          hold three samples and half of its steps. Default: 30m.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 90s, 5m, 1h30m, 7d or
                            2w
                          rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                    type: object
                type: object
              excludeKnownSidecars:
                description: |-
                  Leaves these containers alone: istio-proxy, linkerd-proxy,
                  consul-dataplane, kuma-dp, vault-agent, cloud-sql-proxy, cloudsql-proxy
                  and gce-proxy. Default: true.
                type: boolean
              groupBy:
                description: |-
                  Gives the pods on each group of nodes a size of their own. {} gives one
                  size. Default: a size for each node pool for a DaemonSet, and one size
                  for any other kind.
                properties:
                  nodeLabel:
                    description: |-
                      A node label. The pods on the nodes of each of its values get a size of their
                      own, and so do those on nodes without it. Leave it out for one size.
                    maxLength: 317
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              memory:
                description: How memory is sized.
                properties:
                  allowDecrease:
                    description: 'Whether the request may fall. Default: true for
                      CPU, false for memory.'
                    type: boolean
                  burstSensitivity:
                    description: |-
                      How much is added for each doubling of the peak over the 95th percentile,
                      once the peak is more than three times as high. 0 to 1. Default: "0.1".
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                    x-kubernetes-int-or-string: true
                  controlledValues:
                    description: |-
                      RequestsOnly leaves the limit alone. RequestsAndLimits keeps the ratio of
                      limit to request, and never creates a limit. Default: RequestsOnly.
                    enum:
                    - RequestsOnly
                    - RequestsAndLimits
                    type: string
                  decreaseUsageMarginPercent:
                    description: |-
                      A memory limit is never lowered below the window's peak usage plus this
                      percentage. 0 to 100. Default: 10.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                  estimator:
                    description: |-
                      How usage becomes a size. Percentile takes a percentile and adds margins.
                      Adaptive chooses its own margin from the workload's history, and ignores
                      percentile, overhead and burstSensitivity. Default: Percentile.
                    enum:
                    - Percentile
                    - Adaptive
                    type: string
                  limitMultiplier:
                    description: |-
                      Sets the limit to this many times the request, in place of the present
                      ratio. 1 to 100. Needs controlledValues: RequestsAndLimits.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                    x-kubernetes-int-or-string: true
                  maxAllowed:
                    description: 'The largest request to recommend. Default: no ceiling.'
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  maxChangePercent:
                    description: |-
                      The most that one change moves the request, in percent, 1 to 100.
                      Default: 50 for CPU, 30 for memory.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  maxDecreasePercent:
                    description: Overrides maxChangePercent for decreases. 1 to 100.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  maxIncreasePercent:
                    description: Overrides maxChangePercent for increases. 1 to 10000.
                    format: int32
                    maximum: 10000
                    minimum: 1
                    type: integer
                  maxLimit:
                    description: The largest limit to set under RequestsAndLimits.
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  memoryFromCpuRatio:
                    description: |-
                      Sizes memory as this many GiB for each recommended core, in place of its
                      measured usage. For example "2".
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                    x-kubernetes-int-or-string: true
                  minAllowed:
                    description: 'The smallest request to recommend. Default: 1m for
                      CPU, 4Mi for memory.'
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  minLimit:
                    description: The smallest limit to set under RequestsAndLimits.
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  oomBump:
                    description: |-
                      Raises memory within seconds of an OOM kill. Off unless set; oomBump: {}
                      turns it on with its defaults.
                    properties:
                      hold:
                        description: 'How long memory stays at or above the bumped
                          size. At least 1m. Default: 24h.'
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 90s, 5m, 1h30m, 7d or
                            2w
                          rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                      maxBumps:
                        description: 'How many bumps may follow each other. 1 to 100.
                          Default: 3.'
                        format: int32
                        maximum: 100
                        minimum: 1
                        type: integer
                      minBump:
                        description: 'The least that each bump adds. Default: 100Mi.'
                        pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-int-or-string: true
                      ratio:
                        description: 'The factor of each bump. Above 1, up to 10.
                          Default: "1.2".'
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                        x-kubernetes-int-or-string: true
                    type: object
                  overhead:
                    description: |-
                      The percentage added to the percentile, 0 to 1000. Default: "20" for CPU,
                      "30" for memory.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                    x-kubernetes-int-or-string: true
                  percentile:
                    description: |-
                      The percentile of usage to start from: 50, 90, 95 or 99. The higher of the
                      whole window's and the busiest hour of the day's counts. Default: 95 for
                      CPU, 99 for memory.
                    enum:
                    - 50
                    - 90
                    - 95
                    - 99
                    format: int32
                    type: integer
                  risk:
                    description: 'How much risk of running short the Adaptive estimator
                      takes. Default: Low.'
                    enum:
                    - Low
                    - Moderate
                    type: string
                  surge:
                    description: |-
                      Follows a sudden rise in usage that the long window would dilute. Off
                      unless set; surge: {} turns it on with its defaults.
                    properties:
                      percentile:
                        description: 'The percentile of the short window: 50, 90,
                          95 or 99. Default: 99.'
                        enum:
                        - 50
                        - 90
                        - 95
                        - 99
                        format: int32
                        type: integer
                      triggerRatio:
                        description: |-
                          How many times the long percentile the short one must reach. Above 1.
                          Default: "1.5".
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                        x-kubernetes-int-or-string: true
                      window:
                        description: |-
                          The length of the short window, from 5m up to the historyWindow. It must
                          hold three samples and half of its steps. Default: 30m.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 90s, 5m, 1h30m, 7d or
                            2w
                          rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                    type: object
                type: object
              metricsSource:
                description: Where usage comes from, and how much of it is read.
                properties:
                  cloudwatch:
                    description: Reads Container Insights metrics from CloudWatch.
                    properties:
                      clusterName:
                        description: The EKS cluster's name, for example my-eks-cluster.
                        maxLength: 255
                        type: string
                      region:
                        description: The AWS region, for example eu-west-1.
                        maxLength: 63
                        type: string
                      roleArn:
                        description: An IAM role to assume first.
                        maxLength: 2048
                        type: string
                    required:
                    - clusterName
                    - region
                    type: object
                  cpuRecordingMetric:
                    description: |-
                      A Prometheus metric that already holds CPU usage in cores, read in place
                      of the rate of container_cpu_usage_seconds_total.
                    maxLength: 253
                    type: string
                  datadog:
                    description: Reads container metrics from Datadog.
                    properties:
                      apiKeySecretRef:
                        description: A Secret that holds the API key. Its key app-key
                          holds the application key.
                        properties:
                          key:
                            description: The key that holds the value.
                            maxLength: 253
                            minLength: 1
                            type: string
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      clusterName:
                        description: |-
                          The value of the kube_cluster_name tag, where several clusters report to
                          one organisation.
                        maxLength: 255
                        type: string
                      site:
                        description: 'The Datadog site, for example datadoghq.eu.
                          Default: datadoghq.com.'
                        maxLength: 253
                        type: string
                    required:
                    - apiKeySecretRef
                    type: object
                  historyWindow:
                    description: 'How much history is read. 1h to 30d. Default: 7d.'
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: historyWindow must be at least 1h and at most 30d,
                        for example 7d
                      rule: '!self.matches(''^(0|([0-9]{1,6}(s|m|h))+)$'') || (duration(self)
                        >= duration(''1h'') && duration(self) <= duration(''720h''))'
                    - message: must be a duration such as 90s, 5m, 1h30m, 7d or 2w
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                  memoryRecordingMetric:
                    description: |-
                      A Prometheus metric that already holds memory usage in bytes, read in
                      place of container_memory_working_set_bytes.
                    maxLength: 253
                    type: string
                  minimumDataPoints:
                    description: |-
                      How many samples a container needs before it gets a recommendation.
                      Default: 48, which is 4 hours at the default step.
                    format: int32
                    minimum: 1
                    type: integer
                  minimumHistory:
                    description: |-
                      What a resource's usage must cover before it is lowered. 0s also lifts the
                      first week's floor of half the original request. Default: 24h. More than
                      the historyWindow counts as the whole window.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: minimumHistory must be at most 30d, for example 24h
                      rule: '!self.matches(''^(0|([0-9]{1,6}(s|m|h))+)$'') || duration(self)
                        <= duration(''720h'')'
                    - message: must be a duration such as 90s, 5m, 1h30m, 7d or 2w
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                  podAggregation:
                    description: |-
                      How replicas are joined at each step: Max takes the busiest pod, Avg the
                      mean, and None pools the samples of all pods. Default: Max.
                    enum:
                    - Max
                    - Avg
                    - None
                    type: string
                  prometheus:
                    description: |-
                      Reads cAdvisor series from Prometheus or a store with its API. With no
                      backend here or in the defaults, the agent looks for a Prometheus.
                    properties:
                      address:
                        description: |-
                          The server's http or https URL, with any path prefix, for example
                          http://prometheus-server.monitoring:80.
                        maxLength: 2048
                        type: string
                        x-kubernetes-validations:
                        - message: address holds a credential, which anyone who may
                            read this object would see; put it in a Secret, and name
                            that in basicAuthSecret or headersSecret
                          optionalOldSelf: true
                          rule: '!self.matches(''(?i)^[^?#]*//[^/?#]*@|[?](.*&)?[^&=]*(auth([^o]|oriz|$)|assertion|bearer|cookie|credential|jwt|key|pass(code|phrase|w)|pwd|secret|session|signature|token)'')
                            || (oldSelf.hasValue() && oldSelf.value() == self)'
                      basicAuthSecret:
                        description: |-
                          A Secret with the keys username and password. It is in the policy's
                          namespace, but one that an AttuneDefaults names is looked for in the agent's first.
                        properties:
                          name:
                            description: The Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      bearerTokenSecret:
                        description: A Secret in the policy's namespace that holds
                          a bearer token.
                        properties:
                          key:
                            description: The key that holds the value.
                            maxLength: 253
                            minLength: 1
                            type: string
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      headers:
                        additionalProperties:
                          type: string
                        description: Headers sent with every query, for example X-Scope-OrgID.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: headers holds a credential, which anyone who may
                            read this object would see; put that header in a Secret,
                            and name it in headersSecret
                          optionalOldSelf: true
                          rule: self.all(name, !name.matches('(?i)(auth([^o]|oriz|$)|assertion|bearer|cookie|credential|jwt|key|pass(code|phrase|w)|pwd|secret|session|signature|token)'))
                            || (oldSelf.hasValue() && oldSelf.value() == self)
                      headersSecret:
                        description: |-
                          A Secret whose keys are the names of headers to send with every query. It
                          is looked for as basicAuthSecret is.
                        properties:
                          name:
                            description: The Secret's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      labelNames:
                        description: The names of the usual labels, where scrapes
                          relabel them.
                        properties:
                          container:
                            description: 'The label that holds the container''s name.
                              Default: container.'
                            maxLength: 128
                            type: string
                          namespace:
                            description: 'The label that holds the namespace. Default:
                              namespace.'
                            maxLength: 128
                            type: string
                          pod:
                            description: 'The label that holds the pod''s name. Default:
                              pod.'
                            maxLength: 128
                            type: string
                        type: object
                      matchers:
                        additionalProperties:
                          type: string
                        description: |-
                          Labels and values that every query must match, for example cluster: eu-1
                          in a store that several clusters share.
                        maxProperties: 32
                        type: object
                      metricNames:
                        description: The names of the usage metrics, where they are
                          not cAdvisor's.
                        properties:
                          cpu:
                            description: |-
                              The counter of CPU seconds, for example container.cpu.time. Default:
                              container_cpu_usage_seconds_total.
                            maxLength: 253
                            type: string
                          memory:
                            description: |-
                              The gauge of the working set in bytes, for example
                              container.memory.working_set. Default: container_memory_working_set_bytes.
                            maxLength: 253
                            type: string
                        type: object
                      queryParameters:
                        additionalProperties:
                          type: string
                        description: |-
                          Parameters sent with every query. query, time, start, end, step and
                          timeout are refused.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: queryParameters holds a credential, which anyone
                            who may read this object would see; send it as a header,
                            from a Secret that headersSecret names
                          optionalOldSelf: true
                          rule: self.all(name, !name.matches('(?i)(auth([^o]|oriz|$)|assertion|bearer|cookie|credential|jwt|key|pass(code|phrase|w)|pwd|secret|session|signature|token)'))
                            || (oldSelf.hasValue() && oldSelf.value() == self)
                      sigv4:
                        description: Signs queries for Amazon Managed Service for
                          Prometheus.
                        properties:
                          region:
                            description: The workspace's region, for example eu-west-1.
                            maxLength: 63
                            type: string
                          roleArn:
                            description: An IAM role to assume first.
                            maxLength: 2048
                            type: string
                        required:
                        - region
                        type: object
                      tls:
                        description: How the server's certificate is checked.
                        properties:
                          caConfigMap:
                            description: A ConfigMap that holds PEM certificates of
                              the authorities to trust.
                            properties:
                              key:
                                description: The key that holds the value.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          insecureSkipVerify:
                            description: 'Accepts any certificate. Default: false.'
                            type: boolean
                        type: object
                    type: object
                  queryStep:
                    description: 'The time between samples. 10s to 1h. Default: 5m.'
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: queryStep must be at least 10s and at most 1h, for
                        example 5m
                      rule: '!self.matches(''^(0|([0-9]{1,6}(s|m|h))+)$'') || (duration(self)
                        >= duration(''10s'') && duration(self) <= duration(''1h''))'
                    - message: must be a duration such as 90s, 5m, 1h30m, 7d or 2w
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                  rateWindow:
                    description: |-
                      The span that each CPU rate is taken over. It must hold at least two
                      scrapes. Default: the queryStep.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 5m, 1h30m, 7d or 2w
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                  vpa:
                    description: |-
                      Takes a VerticalPodAutoscaler's target in place of a percentile, at full
                      confidence.
                    properties:
                      name:
                        description: The VerticalPodAutoscaler's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                      namespace:
                        description: 'Its namespace. Default: the policy''s.'
                        maxLength: 63
                        type: string
                    required:
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set at most one of prometheus, datadog, cloudwatch and
                    vpa
                  rule: '[has(self.prometheus), has(self.datadog), has(self.cloudwatch),
                    has(self.vpa)].filter(set, set).size() <= 1'
              preset:
                description: |-
                  A set of values for the fields that nobody has set. Aggressive turns on
                  memory.allowDecrease, memory.oomBump, and in updateStrategy
                  addMissingRequests, tuneHPAs and qosClass: AllowBurstable.
                  Default: Conservative, which sets nothing.
                enum:
                - Conservative
                - Aggressive
                type: string
              updateStrategy:
                description: Whether, when and where recommendations are applied.
                properties:
                  addMissingRequests:
                    description: |-
                      Gives a new pod the requests that its template lacks, if a node and the
                      quotas have room. Needs initialSizing. Default: false.
                    type: boolean
                  autoRevert:
                    description: |-
                      Takes a change back when it harms a pod: at once for an OOM kill or two
                      restarts, and at the end of the observation period for lost readiness,
                      CPU throttling above 50% or a breached guardrail. Default: true.
                    type: boolean
                  canary:
                    description: 'The first share of pods under type: Canary.'
                    properties:
                      autoPromote:
                        description: |-
                          Resizes the other pods once the canaries pass. Otherwise they wait for
                          kubectl attune promote. Default: false.
                        type: boolean
                      observationPeriod:
                        description: |-
                          How long the canary pods are watched. At least 1m. Default: the
                          safetyObservationPeriod.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 90s, 5m, 1h30m, 7d or
                            2w
                          rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                      percentage:
                        description: |-
                          The share of each workload's pods, rounded up to at least one. 1 to 100.
                          Default: 10.
                        format: int32
                        maximum: 100
                        minimum: 1
                        type: integer
                    type: object
                  cooldown:
                    description: |-
                      The wait between changes to one workload. It doubles with each revert in
                      a row, up to 16 times. At least 1m. Default: 1h.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: cooldown must be at least 1m, or omit the field for
                        the default
                      rule: '!self.matches(''^(0|([0-9]{1,6}(s|m|h))+)$'') || duration(self)
                        >= duration(''1m'')'
                    - message: must be a duration such as 90s, 5m, 1h30m, 7d or 2w
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                  evictAfterHarm:
                    description: |-
                      Under InPlaceOnly, replace a harmed pod whose node has no room to give its
                      size back, by an eviction or a surge. Default: true, unless resizeMethod is set
                      to InPlaceOnly.
                    type: boolean
                  export:
                    description: Publishes recommendations for GitOps tools.
                    properties:
                      configMap:
                        description: |-
                          Writes a ConfigMap named <policy>-<workload>-recommendations for each
                          workload. Default: false.
                        type: boolean
                      helmValues:
                        description: |-
                          Where containers that a Helm chart renders get their resources. Pull
                          requests and `kubectl attune diff --write` both use it.
                        items:
                          description: |-
                            HelmValues maps a container to its resources block in a chart's values. Set
                            either file or release.
                          properties:
                            container:
                              description: The container's name.
                              maxLength: 63
                              type: string
                            file:
                              description: A values file, from the root of the repository.
                              maxLength: 1024
                              type: string
                            path:
                              description: The block that holds requests and limits,
                                such as worker.resources.
                              maxLength: 512
                              type: string
                            release:
                              description: A Flux HelmRelease or Argo CD Application,
                                as name or kind/name.
                              maxLength: 300
                              type: string
                            workload:
                              description: The workload, as name or kind/name.
                              maxLength: 300
                              type: string
                          required:
                          - container
                          - path
                          - workload
                          type: object
                        maxItems: 200
                        type: array
                        x-kubernetes-list-type: atomic
                      pullRequest:
                        description: Opens a pull request that changes the workloads'
                          files.
                        properties:
                          allowPrivateEndpoints:
                            description: |-
                              Lets apiUrl be a private address. Loopback, link-local and metadata
                              addresses stay refused. Default: false.
                            type: boolean
                          apiUrl:
                            description: The https URL of a self-hosted forge's API.
                              Required for gitea.
                            maxLength: 2048
                            type: string
                            x-kubernetes-validations:
                            - message: apiUrl holds a credential, which anyone who
                                may read this object would see; put the token in a
                                Secret, and name that in tokenSecretRef
                              optionalOldSelf: true
                              rule: '!self.matches(''^[^?#]*//[^/?#]*@'') || (oldSelf.hasValue()
                                && oldSelf.value() == self)'
                          baseBranch:
                            description: 'The branch to merge into. Default: main.'
                            maxLength: 255
                            type: string
                          cooldown:
                            description: 'The wait between pull requests. At least
                              1m. Default: 24h.'
                            maxLength: 32
                            type: string
                            x-kubernetes-validations:
                            - message: must be a duration such as 90s, 5m, 1h30m,
                                7d or 2w
                              rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                          dryRun:
                            description: 'Reports what would change, and calls no
                              forge. Default: false.'
                            type: boolean
                          enabled:
                            description: 'Turns it on. Default: false.'
                            type: boolean
                          labels:
                            description: Labels for the pull request.
                            items:
                              maxLength: 255
                              type: string
                            maxItems: 20
                            type: array
                            x-kubernetes-list-type: atomic
                          minChangePercent:
                            description: |-
                              The smallest difference from the template, in percent, that is worth a
                              pull request. 0 to 100. Default: 10.
                            format: int32
                            maximum: 100
                            minimum: 0
                            type: integer
                          path:
                            description: |-
                              The file or directory that holds the workloads. Default: the whole
                              repository.
                            maxLength: 1024
                            type: string
                          provider:
                            description: 'The kind of forge. Default: github.'
                            enum:
                            - github
                            - gitlab
                            - gitea
                            type: string
                          repository:
                            description: The repository, as owner/name.
                            maxLength: 512
                            type: string
                          tokenSecretRef:
                            description: |-
                              A Secret in the policy's namespace that holds a token which may push
                              branches and open pull requests.
                            properties:
                              key:
                                description: The key that holds the value.
                                maxLength: 253
                                minLength: 1
                                type: string
                              name:
                                description: The object's name.
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - key
                            - name
                            type: object
                        type: object
                    type: object
                  hpaTargetBounds:
                    description: Bounds on the utilization target of a tuned HPA.
                    properties:
                      cpu:
                        description: Bounds on a CPU utilization target.
                        properties:
                          max:
                            description: 'The highest target. Default: none.'
                            format: int32
                            minimum: 1
                            type: integer
                          min:
                            description: 'The lowest target. Default: none.'
                            format: int32
                            minimum: 1
                            type: integer
                        type: object
                        x-kubernetes-validations:
                        - message: 'min must not be above max, for example min: 50
                            and max: 90'
                          rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                      memory:
                        description: Bounds on a memory utilization target.
                        properties:
                          max:
                            description: 'The highest target. Default: none.'
                            format: int32
                            minimum: 1
                            type: integer
                          min:
                            description: 'The lowest target. Default: none.'
                            format: int32
                            minimum: 1
                            type: integer
                        type: object
                        x-kubernetes-validations:
                        - message: 'min must not be above max, for example min: 50
                            and max: 90'
                          rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
                    type: object
                  includeExplanationsInStatus:
                    description: 'Whether status.recommendations shows each step''s
                      result. Default: true.'
                    type: boolean
                  initialSizing:
                    description: |-
                      Sizes new pods as they are created. The label
                      attune.io/initial-sizing=disabled leaves a namespace out, and one named kube-*
                      needs the value enabled. Default: true under OneShot, Canary and Auto.
                    type: boolean
                  manualRaiseHold:
                    description: |-
                      How long a request or limit that someone raised, in a pod or in the pod
                      template, is not lowered. It then falls step by step. 0s to 90d. Default: 72h.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: manualRaiseHold must be at most 90d, for example 72h
                      rule: '!self.matches(''^(0|([0-9]{1,6}(s|m|h))+)$'') || duration(self)
                        <= duration(''2160h'')'
                    - message: must be a duration such as 90s, 5m, 1h30m, 7d or 2w
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                  maxConcurrentResizes:
                    description: |-
                      How many pods of a workload may await the kubelet at once. 1 to 50.
                      Default: 1.
                    format: int32
                    maximum: 50
                    minimum: 1
                    type: integer
                  maxCpuIncreasePerMinute:
                    description: |-
                      The most CPU that the policy adds to requests in a minute, for example
                      4000m. Default: no limit.
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  maxMemoryIncreasePerMinute:
                    description: |-
                      The most memory that the policy adds to requests in a minute, for example
                      8Gi. Default: no limit.
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  maxStatusRecommendations:
                    description: |-
                      How many workloads status.recommendations lists. It limits the summary
                      only. 0 to 500. Default: 100.
                    format: int32
                    maximum: 500
                    minimum: 0
                    type: integer
                  maxTotalCpuIncrease:
                    description: |-
                      The most CPU that the policy adds to requests per cooldown, for example
                      4. Default: no limit.
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  maxTotalMemoryIncrease:
                    description: |-
                      The most memory that the policy adds to requests per cooldown, for example
                      8Gi. Default: no limit.
                    pattern: ^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                    x-kubernetes-int-or-string: true
                  qosClass:
                    description: |-
                      Keep leaves a Guaranteed pod in its class. AllowBurstable lets a new pod, a
                      template or a file leave it: requests fall, and limits stay. No running pod
                      is restarted for this. Pods of critical priority or with pinned cores keep
                      their class. Default: Keep.
                    enum:
                    - Keep
                    - AllowBurstable
                    type: string
                  resizeMethod:
                    description: |-
                      InPlaceOnly evicts only as evictAfterHarm says. InPlaceOrRecreate evicts a
                      pod whose node cannot fit its new size, within disruption budgets and never
                      the last running replica. Default: InPlaceOnly.
                    enum:
                    - InPlaceOnly
                    - InPlaceOrRecreate
                    type: string
                  safetyObservationPeriod:
                    description: |-
                      How long resized pods are watched. At least 1m. Default: the canary's
                      observationPeriod, else 5m.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: safetyObservationPeriod must be at least 1m, or omit
                        the field for the default
                      rule: '!self.matches(''^(0|([0-9]{1,6}(s|m|h))+)$'') || duration(self)
                        >= duration(''1m'')'
                    - message: must be a duration such as 90s, 5m, 1h30m, 7d or 2w
                      rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                  schedule:
                    description: 'When changes may start. Reverts run at any time.
                      Default: always.'
                    properties:
                      daysOfWeek:
                        description: |-
                          Full English day names in any case, such as Monday. An overnight window
                          belongs to the day it starts. Default: every day.
                        items:
                          maxLength: 32
                          type: string
                        maxItems: 14
                        type: array
                        x-kubernetes-list-type: atomic
                      timezone:
                        description: 'An IANA time zone, such as America/New_York.
                          Default: UTC.'
                        maxLength: 64
                        type: string
                      windows:
                        description: 'The times of day. Default: the whole day.'
                        items:
                          description: TimeWindow is a part of the day. An end before
                            the start runs overnight.
                          properties:
                            end:
                              description: The minute after the last, as HH:MM in
                                quotes.
                              maxLength: 8
                              type: string
                              x-kubernetes-validations:
                              - message: must be a time of day such as 06:00 or 22:30
                                rule: self.matches('^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                            start:
                              description: The first minute, as HH:MM in quotes.
                              maxLength: 8
                              type: string
                              x-kubernetes-validations:
                              - message: must be a time of day such as 02:00 or 22:30
                                rule: self.matches('^([01]?[0-9]|2[0-3]):[0-5][0-9]$')
                          required:
                          - end
                          - start
                          type: object
                          x-kubernetes-validations:
                          - message: start and end must differ, or the window never
                              opens; for example 22:00 to 06:00
                            rule: self.start != self.end
                        maxItems: 24
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  sloGuardrails:
                    description: |-
                      Prometheus queries that must stay healthy after a resize. The list is
                      inherited whole.
                    items:
                      description: |-
                        SLOGuardrail reverts a change when a query crosses a threshold. A query that
                        fails or gives no finite value reverts nothing, and is reported.
                      properties:
                        comparison:
                          description: 'The side of the threshold that is a breach.
                            Default: above.'
                          enum:
                          - above
                          - below
                          type: string
                        evaluationWindow:
                          description: 'How long after the resize the query is judged.
                            At least 1m. Default: 5m.'
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: evaluationWindow must be at least 1m, or omit
                              the field for the default
                            rule: '!self.matches(''^(0|([0-9]{1,6}(s|m|h))+)$'') ||
                              duration(self) >= duration(''1m'')'
                          - message: must be a duration such as 90s, 5m, 1h30m, 7d
                              or 2w
                            rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                        name:
                          description: The name shown in history, as slo:<name>.
                          maxLength: 63
                          minLength: 1
                          type: string
                        query:
                          description: |-
                            A PromQL query. It may use {{ .Namespace }}, {{ .WorkloadName }} and
                            {{ .PodName }}.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        threshold:
                          description: The value that the result must not cross, for
                            example "0.5".
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)$
                          x-kubernetes-int-or-string: true
                      required:
                      - name
                      - query
                      - threshold
                      type: object
                    maxItems: 20
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  templatePersistence:
                    description: Writes sizes to the workload's pod template, which
                      starts a rollout.
                    properties:
                      enabled:
                        description: |-
                          Turns it on. Leave it off where a GitOps tool owns the template.
                          Default: false.
                        type: boolean
                      when:
                        description: |-
                          AfterSuccessfulResize writes a size that pods were resized to.
                          OnRecommendation also works under type: Recommend.
                          Default: AfterSuccessfulResize.
                        enum:
                        - AfterSuccessfulResize
                        - OnRecommendation
                        type: string
                    type: object
                  tuneHPAs:
                    description: |-
                      Moves every HPA's utilization targets with the requests, as if it had the
                      annotation attune.io/auto-tune: "true", unless it has another value there.
                      A target that is not tuned holds its request. Default: false.
                    type: boolean
                  type:
                    description: |-
                      Observe only reports how much data it has. Recommend computes sizes and
                      resizes nothing. OneShot resizes one pod of each workload per cooldown.
                      Canary resizes a share of the pods first. Auto resizes all of them.
                      Default: Recommend.
                    enum:
                    - Observe
                    - Recommend
                    - OneShot
                    - Canary
                    - Auto
                    type: string
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
