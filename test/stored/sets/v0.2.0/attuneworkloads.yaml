apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:21Z"
    generation: 1
    name: daemonset-logs
    namespace: shop
    resourceVersion: "533"
    uid: a2325bd4-377f-4044-be85-df7bcbcc18e1
  spec:
    kind: DaemonSet
    name: logs
    policy: acp/shop
  status:
    activity: Recommending
    containers:
    - current:
        cpuRequest: 200m
        memoryRequest: 256Mi
      name: app
      next:
        cpuRequest: 444m
        memoryRequest: 180Mi
      suggested:
        cpuRequest: 444m
        memoryRequest: 117Mi
      target:
        cpuRequest: 444m
        memoryRequest: 117Mi
      template:
        cpuRequest: 200m
        memoryRequest: 256Mi
    measurement:
      state: Fresh
    mode: Recommend
    observedGeneration: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 200
          confidence: 999503
          next: 300
          original: 200
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          restraint: MaxIncrease
          steps:
          - after: 370
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 444
            before: 370
            factor: 1200000
            name: overhead
            note: +20%
          - after: 444
            before: 444
            factor: 1000000
            name: burst
            note: peak 370m is within 3 x p95
          - after: 444
            before: 444
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 444
            before: 444
            name: bounds
            note: within bounds
          - after: 300
            before: 444
            name: changeFilter
            note: at most +50% from 200m
          target: 444
          uncapped: 444
        memory:
          baseline: 268435456
          confidence: 999503
          next: 188743680
          original: 268435456
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: MaxDecrease
          steps:
          - after: 94371840
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 122683392
            before: 94371840
            factor: 1300000
            name: overhead
            note: +30%
          - after: 122683392
            before: 122683392
            factor: 1000000
            name: burst
            note: peak 90Mi is within 3 x p95
          - after: 122683392
            before: 122683392
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 122683392
            before: 122683392
            name: bounds
            note: within bounds
          - after: 188743680
            before: 122683392
            name: changeFilter
            note: at most -30% from 256Mi
          target: 122683392
          uncapped: 122683392
        name: app
      digest: b8727628f76120e803ceaf976d0f614b
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 370
              p90: 370
              p95: 370
              p99: 370
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: 5568d6d48cb59999
            latest:
              high: 370
              low: 370
            newest: "2027-01-04T13:30:00Z"
            noStart: true
            oldest: "2026-12-28T13:35:00Z"
            peak: 370
            points: 2016
            skew:
              busiest: 370
              pod: logs-d6bml
              pods: 2
              typical: 40
            window:
              p50: 370
              p90: 370
              p95: 370
              p99: 370
          memory:
            busiestHour:
              p50: 94371840
              p90: 94371840
              p95: 94371840
              p99: 94371840
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: b5a94ec97e1de088
            latest:
              high: 94371840
              low: 94371840
            newest: "2027-01-04T13:30:00Z"
            noStart: true
            oldest: "2026-12-28T13:35:00Z"
            peak: 94371840
            points: 2016
            window:
              p50: 94371840
              p90: 94371840
              p95: 94371840
              p99: 94371840
          name: app
        meanPodsMilli: 2000
        peakPods: 2
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"logs-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:30:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"logs-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:35:00Z"
          stepSeconds: 300
    state:
      original:
        app:
          cpuRequest: 200m
          memoryRequest: 256Mi
      partitions:
      - pool: data
      - pool: general
      template:
        app:
          cpuRequest: 200m
          memoryRequest: 256Mi
      watchedSince: "2027-01-04T13:30:22Z"
    timeline:
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Recommend
      - field: updateStrategy.cooldown
        value: 1d
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:22Z"
    generation: 1
    name: daemonset-logs-data--64b2ad24f2
    namespace: shop
    resourceVersion: "531"
    uid: 95d19aca-80be-4ad4-b3c5-66d1d8ebaaeb
  spec:
    kind: DaemonSet
    name: logs
    partition:
      pool: data
    policy: acp/shop
  status:
    activity: Recommending
    containers:
    - current:
        cpuRequest: 200m
        memoryRequest: 256Mi
      name: app
      next:
        cpuRequest: 300m
        memoryRequest: 180Mi
      suggested:
        cpuRequest: 444m
        memoryRequest: 117Mi
      target:
        cpuRequest: 444m
        memoryRequest: 117Mi
      template:
        cpuRequest: 200m
        memoryRequest: 256Mi
    measurement:
      state: Fresh
    mode: Recommend
    observedGeneration: 1
    pods:
      pending: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 200
          confidence: 999503
          next: 300
          original: 200
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          restraint: MaxIncrease
          steps:
          - after: 370
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 444
            before: 370
            factor: 1200000
            name: overhead
            note: +20%
          - after: 444
            before: 444
            factor: 1000000
            name: burst
            note: peak 370m is within 3 x p95
          - after: 444
            before: 444
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 444
            before: 444
            name: bounds
            note: within bounds
          - after: 300
            before: 444
            name: changeFilter
            note: at most +50% from 200m
          target: 444
          uncapped: 444
        memory:
          baseline: 268435456
          confidence: 999503
          next: 188743680
          original: 268435456
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: MaxDecrease
          steps:
          - after: 94371840
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 122683392
            before: 94371840
            factor: 1300000
            name: overhead
            note: +30%
          - after: 122683392
            before: 122683392
            factor: 1000000
            name: burst
            note: peak 90Mi is within 3 x p95
          - after: 122683392
            before: 122683392
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 122683392
            before: 122683392
            name: bounds
            note: within bounds
          - after: 188743680
            before: 122683392
            name: changeFilter
            note: at most -30% from 256Mi
          target: 122683392
          uncapped: 122683392
        name: app
      digest: caffb91842ca860bad93ec81282daaf5
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 370
              p90: 370
              p95: 370
              p99: 370
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: 5568d6d48cb59999
            latest:
              high: 370
              low: 370
            newest: "2027-01-04T13:30:00Z"
            noStart: true
            oldest: "2026-12-28T13:35:00Z"
            peak: 370
            points: 2016
            window:
              p50: 370
              p90: 370
              p95: 370
              p99: 370
          memory:
            busiestHour:
              p50: 94371840
              p90: 94371840
              p95: 94371840
              p99: 94371840
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: b5a94ec97e1de088
            latest:
              high: 94371840
              low: 94371840
            newest: "2027-01-04T13:30:00Z"
            noStart: true
            oldest: "2026-12-28T13:35:00Z"
            peak: 94371840
            points: 2016
            window:
              p50: 94371840
              p90: 94371840
              p95: 94371840
              p99: 94371840
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"logs-(?:(?:d6bml|NONE))",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:30:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"logs-(?:(?:d6bml|NONE))",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:35:00Z"
          stepSeconds: 300
    savings:
      cpuIncrease: 244m
      cpuTotal: 200m
      memoryReduction: 139Mi
      memoryTotal: 256Mi
      monthlyIncreaseMicros: 7124800
      monthlySavingsMicros: 495458
    state:
      original:
        app:
          cpuRequest: 200m
          memoryRequest: 256Mi
      podsSince: "2027-01-04T13:30:22Z"
      proposed:
        app:
          cpuRequest: 300m
          memoryRequest: 180Mi
      template:
        app:
          cpuRequest: 200m
          memoryRequest: 256Mi
      watchedSince: "2027-01-04T13:30:22Z"
    timeline:
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Recommend
      - field: updateStrategy.cooldown
        value: 1d
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    verdicts:
    - effect: Block
      fix: 'give the workload an AttunePolicy of its own, or have an administrator
        change the cluster policy: kubectl patch attuneclusterpolicy shop --type merge
        -p ''{"spec":{"updateStrategy":{"type":"Auto"}}}'''
      message: updateStrategy.type is Recommend, which resizes nothing
      object: AttuneClusterPolicy/shop
      reason: ModeDoesNotResize
      remedy:
        commands:
        - - kubectl
          - patch
          - attuneclusterpolicy
          - shop
          - --type
          - merge
          - -p
          - '{"spec":{"updateStrategy":{"type":"Auto"}}}'
        effect: Pods are resized in place. This reaches every workload of the policy.
        text: give the workload an AttunePolicy of its own, or have an administrator
          change the cluster policy
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:22Z"
    generation: 1
    name: daemonset-logs-general--fedf6e8d2a
    namespace: shop
    resourceVersion: "532"
    uid: 16a30e42-1d1e-46e3-bf54-18dc4bee4770
  spec:
    kind: DaemonSet
    name: logs
    partition:
      pool: general
    policy: acp/shop
  status:
    activity: Recommending
    containers:
    - current:
        cpuRequest: 200m
        memoryRequest: 256Mi
      name: app
      next:
        cpuRequest: 100m
        memoryRequest: 180Mi
      suggested:
        cpuRequest: 48m
        memoryRequest: 117Mi
      target:
        cpuRequest: 48m
        memoryRequest: 117Mi
      template:
        cpuRequest: 200m
        memoryRequest: 256Mi
    measurement:
      state: Fresh
    mode: Recommend
    observedGeneration: 1
    pods:
      pending: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 200
          confidence: 999503
          next: 100
          original: 200
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          restraint: MaxDecrease
          steps:
          - after: 40
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 48
            before: 40
            factor: 1200000
            name: overhead
            note: +20%
          - after: 48
            before: 48
            factor: 1000000
            name: burst
            note: peak 40m is within 3 x p95
          - after: 48
            before: 48
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 48
            before: 48
            name: bounds
            note: within bounds
          - after: 100
            before: 48
            name: changeFilter
            note: at most -50% from 200m
          target: 48
          uncapped: 48
        memory:
          baseline: 268435456
          confidence: 999503
          next: 188743680
          original: 268435456
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: MaxDecrease
          steps:
          - after: 94371840
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 122683392
            before: 94371840
            factor: 1300000
            name: overhead
            note: +30%
          - after: 122683392
            before: 122683392
            factor: 1000000
            name: burst
            note: peak 90Mi is within 3 x p95
          - after: 122683392
            before: 122683392
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 122683392
            before: 122683392
            name: bounds
            note: within bounds
          - after: 188743680
            before: 122683392
            name: changeFilter
            note: at most -30% from 256Mi
          target: 122683392
          uncapped: 122683392
        name: app
      digest: 48055849bc9b1f648780363ea46b329d
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 40
              p90: 40
              p95: 40
              p99: 40
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: 7288f8675f35b469
            latest:
              high: 40
              low: 40
            newest: "2027-01-04T13:30:00Z"
            noStart: true
            oldest: "2026-12-28T13:35:00Z"
            peak: 40
            points: 2016
            window:
              p50: 40
              p90: 40
              p95: 40
              p99: 40
          memory:
            busiestHour:
              p50: 94371840
              p90: 94371840
              p95: 94371840
              p99: 94371840
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: b5a94ec97e1de088
            latest:
              high: 94371840
              low: 94371840
            newest: "2027-01-04T13:30:00Z"
            noStart: true
            oldest: "2026-12-28T13:35:00Z"
            peak: 94371840
            points: 2016
            window:
              p50: 94371840
              p90: 94371840
              p95: 94371840
              p99: 94371840
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"logs-(?:(?:gmdcl|NONE))",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:30:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"logs-(?:(?:gmdcl|NONE))",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:35:00Z"
          stepSeconds: 300
    savings:
      cpuReduction: 152m
      cpuTotal: 200m
      memoryReduction: 139Mi
      memoryTotal: 256Mi
      monthlySavingsMicros: 4933858
    state:
      original:
        app:
          cpuRequest: 200m
          memoryRequest: 256Mi
      podsSince: "2027-01-04T13:30:22Z"
      proposed:
        app:
          cpuRequest: 100m
          memoryRequest: 180Mi
      template:
        app:
          cpuRequest: 200m
          memoryRequest: 256Mi
      watchedSince: "2027-01-04T13:30:22Z"
    timeline:
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Recommend
      - field: updateStrategy.cooldown
        value: 1d
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    verdicts:
    - effect: Block
      fix: 'give the workload an AttunePolicy of its own, or have an administrator
        change the cluster policy: kubectl patch attuneclusterpolicy shop --type merge
        -p ''{"spec":{"updateStrategy":{"type":"Auto"}}}'''
      message: updateStrategy.type is Recommend, which resizes nothing
      object: AttuneClusterPolicy/shop
      reason: ModeDoesNotResize
      remedy:
        commands:
        - - kubectl
          - patch
          - attuneclusterpolicy
          - shop
          - --type
          - merge
          - -p
          - '{"spec":{"updateStrategy":{"type":"Auto"}}}'
        effect: Pods are resized in place. This reaches every workload of the policy.
        text: give the workload an AttunePolicy of its own, or have an administrator
          change the cluster policy
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:21Z"
    generation: 1
    name: deployment-cart
    namespace: shop
    resourceVersion: "562"
    uid: fd8b7370-482d-4209-9ed4-f189d2ec4782
  spec:
    kind: Deployment
    name: cart
    policy: cart
  status:
    activity: Blocked
    containers:
    - current:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      name: app
      next:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      suggested:
        cpuRequest: 300m
        memoryLimit: 1300Mi
        memoryRequest: 650Mi
      target:
        cpuRequest: 300m
        memoryLimit: 1300Mi
        memoryRequest: 650Mi
      template:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
    history:
    - at: "2027-01-04T13:30:22Z"
      cause: Recommendation
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - cart-574c7f598b-gh6qh
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    measurement:
      state: Fresh
    mode: Canary
    observedGeneration: 1
    pastReceipts:
    - change: 1
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      receipt:
        algorithm: 3
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            original: 500
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 200000
              percentile: 95
            steps:
            - after: 250
              before: 0
              name: percentile
              note: p95 of the whole window
            - after: 300
              before: 250
              factor: 1200000
              name: overhead
              note: +20%
            - after: 300
              before: 300
              factor: 1000000
              name: burst
              note: peak 250m is within 3 x p95
            - after: 300
              before: 300
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 300
              before: 300
              name: bounds
              note: within bounds
            - after: 300
              before: 300
              name: changeFilter
              note: one step from 500m
            target: 300
            uncapped: 300
          memory:
            baseline: 1073741824
            confidence: 999503
            next: 751828992
            original: 1073741824
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 300000
              percentile: 99
            restraint: MaxDecrease
            steps:
            - after: 524288000
              before: 0
              name: percentile
              note: p99 of the whole window
            - after: 681574400
              before: 524288000
              factor: 1300000
              name: overhead
              note: +30%
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: burst
              note: peak 500Mi is within 3 x p95
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 681574400
              before: 681574400
              name: bounds
              note: within bounds
            - after: 751828992
              before: 681574400
              name: changeFilter
              note: at most -30% from 1Gi
            target: 681574400
            uncapped: 681574400
          name: app
        digest: e96c13b2543594c58ec53e71b0cfa84b
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: f2c6469b876ef169
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 250
              points: 2016
              startPeak: 100
              window:
                p50: 100
                p90: 250
                p95: 250
                p99: 250
            memory:
              busiestHour:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: a4fa020f4e472909
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 524288000
              points: 2016
              startPeak: 524288000
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          meanPodsMilli: 2000
          peakPods: 2
          query:
            address: http://127.0.0.1:44405
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T13:30:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T13:35:00Z"
            stepSeconds: 300
    pods:
      pending: 1
      total: 2
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 300
          original: 500
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          steps:
          - after: 250
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 300
            before: 250
            factor: 1200000
            name: overhead
            note: +20%
          - after: 300
            before: 300
            factor: 1000000
            name: burst
            note: peak 250m is within 3 x p95
          - after: 300
            before: 300
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 300
            before: 300
            name: bounds
            note: within bounds
          - after: 300
            before: 300
            name: changeFilter
            note: one step from 500m
          target: 300
          uncapped: 300
        memory:
          baseline: 1073741824
          confidence: 999503
          next: 751828992
          original: 1073741824
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: MaxDecrease
          steps:
          - after: 524288000
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 681574400
            before: 524288000
            factor: 1300000
            name: overhead
            note: +30%
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: burst
            note: peak 500Mi is within 3 x p95
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 681574400
            before: 681574400
            name: bounds
            note: within bounds
          - after: 751828992
            before: 681574400
            name: changeFilter
            note: at most -30% from 1Gi
          target: 681574400
          uncapped: 681574400
        name: app
      digest: e96c13b2543594c58ec53e71b0cfa84b
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: f2c6469b876ef169
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 250
            points: 2016
            startPeak: 100
            window:
              p50: 100
              p90: 250
              p95: 250
              p99: 250
          memory:
            busiestHour:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: a4fa020f4e472909
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 524288000
            points: 2016
            startPeak: 524288000
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        meanPodsMilli: 2000
        peakPods: 2
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:30:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:35:00Z"
          stepSeconds: 300
    savings:
      cpuReduction: 200m
      cpuTotal: 800m
      memoryReduction: 441Mi
      memoryTotal: 1741Mi
      monthlySavingsMicros: 7411923
    state:
      brake:
        lowered: true
      lastChangeAt: "2027-01-04T13:30:22Z"
      lastID: 1
      open:
        applied: 1
        canary:
          pods:
          - cart-574c7f598b-gh6qh
          policyGeneration: 1
          startedAt: "2027-01-04T13:30:22Z"
        cause: Recommendation
        from:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        id: 1
        openedAt: "2027-01-04T13:30:22Z"
        passed: 1
        to:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
      original:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      proposed:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      seen:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      watchedSince: "2027-01-04T13:30:22Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T13:35:24Z"
        factors:
        - detail: The canary of change 1 has passed, and autoPromote is off.
          input: Verdict
          name: AwaitingPromotion
        id: 1
        part: 1
        type: Hold
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Canary
      - field: updateStrategy.cooldown
        value: 1d
      - field: updateStrategy.canary.percentage
        value: "50"
      - field: updateStrategy.canary.observationPeriod
        value: 5m
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    verdicts:
    - effect: Block
      fix: kubectl attune promote -n shop deployment/cart
      message: The canary of change 1 has passed, and autoPromote is off.
      reason: AwaitingPromotion
      remedy:
        commands:
        - - kubectl
          - attune
          - promote
          - -n
          - shop
          - deployment/cart
        effect: All pods get the canary's size.
    watch:
      source:
        address: http://127.0.0.1:44405
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:21Z"
    generation: 1
    name: deployment-catalog
    namespace: shop
    resourceVersion: "460"
    uid: abadb24c-659f-4586-bbf3-9be2140d2d7f
  spec:
    kind: Deployment
    name: catalog
    policy: catalog
  status:
    activity: Recommending
    containers:
    - current:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      name: app
      next:
        cpuRequest: 260m
        memoryLimit: 1118Mi
        memoryRequest: 559Mi
      suggested:
        cpuRequest: 300m
        memoryLimit: 1300Mi
        memoryRequest: 650Mi
      target:
        cpuRequest: 260m
        memoryLimit: 1118Mi
        memoryRequest: 559Mi
      template:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
    measurement:
      state: Fresh
    mode: Recommend
    observedGeneration: 1
    pods:
      pending: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 260
          original: 500
          parameters:
            allowDecrease: true
            maxAllowed: 8000
            maxDecrease: 0
            maxIncrease: 0
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            percentile: 0
            risk: Low
          steps:
          - after: 260
            before: 0
            name: adaptive
            note: least price plus risk for the coming hours, at risk Low
          - after: 260
            before: 260
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 260
            before: 260
            name: bounds
            note: within bounds
          - after: 260
            before: 260
            name: changeFilter
            note: one step from 500m
          target: 260
          uncapped: 260
        memory:
          baseline: 1073741824
          confidence: 999503
          next: 586153984
          original: 1073741824
          parameters:
            allowDecrease: true
            maxDecrease: 0
            maxIncrease: 0
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            percentile: 0
            risk: Low
          steps:
          - after: 586153984
            before: 0
            name: adaptive
            note: least price plus risk for the coming hours, at risk Low
          - after: 586153984
            before: 586153984
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 586153984
            before: 586153984
            name: bounds
            note: within bounds
          - after: 586153984
            before: 586153984
            name: changeFilter
            note: one step from 1Gi
          target: 586153984
          uncapped: 586153984
        name: app
      digest: 540a58574d90b966a65530fe13e86330
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: f2c6469b876ef169
            forecasts:
            - fit: 1
              lowest: 156
              risk: Low
              tail: 0
              usual: 151
              weights:
              - 134165
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 0
              - 865836
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 250
            points: 2016
            startPeak: 100
            window:
              p50: 100
              p90: 250
              p95: 250
              p99: 250
          memory:
            busiestHour:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: a4fa020f4e472909
            forecasts:
            - fit: 1
              lowest: 211
              risk: Low
              tail: 976
              usual: 536870912
              weights:
              - 1000000
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 524288000
            points: 2016
            startPeak: 524288000
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"catalog-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:30:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"catalog-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:35:00Z"
          stepSeconds: 300
    savings:
      cpuReduction: 200m
      cpuTotal: 500m
      memoryReduction: 374Mi
      memoryTotal: 1Gi
      monthlySavingsMicros: 7173105
    state:
      original:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      proposed:
        app:
          cpuRequest: 260m
          memoryLimit: 1118Mi
          memoryRequest: 559Mi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      watchedSince: "2027-01-04T13:30:22Z"
    timeline:
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.estimator
        value: Adaptive
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.estimator
        value: Adaptive
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Recommend
      - field: updateStrategy.cooldown
        value: 1d
      - digest: b5bea41b
        field: updateStrategy.export.configMap
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    verdicts:
    - effect: Block
      fix: kubectl -n shop patch attunepolicy catalog --type merge -p '{"spec":{"updateStrategy":{"type":"Auto"}}}'
      message: updateStrategy.type is Recommend, which resizes nothing
      object: AttunePolicy/catalog
      reason: ModeDoesNotResize
      remedy:
        commands:
        - - kubectl
          - -n
          - shop
          - patch
          - attunepolicy
          - catalog
          - --type
          - merge
          - -p
          - '{"spec":{"updateStrategy":{"type":"Auto"}}}'
        effect: Pods are resized in place. This reaches every workload of the policy.
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:21Z"
    generation: 1
    name: deployment-checkout
    namespace: shop
    resourceVersion: "598"
    uid: 381758c0-ca38-468d-98df-71bdbcf6475c
  spec:
    kind: Deployment
    name: checkout
    policy: checkout
  status:
    activity: Observing
    containers:
    - current:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      name: app
      next:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      suggested:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      target:
        cpuRequest: 300m
        memoryLimit: 1300Mi
        memoryRequest: 650Mi
      template:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
    history:
    - at: "2027-01-04T13:30:22Z"
      cause: Recommendation
      endedAt: "2027-01-04T13:35:24Z"
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - checkout-96d7f79cb-7lz5k
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T13:35:24Z"
      cause: Recommendation
      endedAt: "2027-01-04T13:35:24Z"
      factors:
      - change: 1
        input: Follows
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 2
      method: TemplatePersistence
      result: TemplatePatched
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    measurement:
      state: Fresh
    mode: Auto
    observedGeneration: 1
    pastReceipts:
    - change: 1
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      receipt:
        algorithm: 3
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            original: 500
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 200000
              percentile: 95
            steps:
            - after: 250
              before: 0
              name: percentile
              note: p95 of the whole window
            - after: 300
              before: 250
              factor: 1200000
              name: overhead
              note: +20%
            - after: 300
              before: 300
              factor: 1000000
              name: burst
              note: peak 250m is within 3 x p95
            - after: 300
              before: 300
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 300
              before: 300
              name: bounds
              note: within bounds
            - after: 300
              before: 300
              name: changeFilter
              note: one step from 500m
            target: 300
            uncapped: 300
          memory:
            baseline: 1073741824
            confidence: 999503
            next: 751828992
            original: 1073741824
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 300000
              percentile: 99
            restraint: MaxDecrease
            steps:
            - after: 524288000
              before: 0
              name: percentile
              note: p99 of the whole window
            - after: 681574400
              before: 524288000
              factor: 1300000
              name: overhead
              note: +30%
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: burst
              note: peak 500Mi is within 3 x p95
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 681574400
              before: 681574400
              name: bounds
              note: within bounds
            - after: 751828992
              before: 681574400
              name: changeFilter
              note: at most -30% from 1Gi
            target: 681574400
            uncapped: 681574400
          name: app
        digest: 2fb934c65cfb17170e027122d6ae3696
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: f2c6469b876ef169
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 250
              points: 2016
              startPeak: 100
              window:
                p50: 100
                p90: 250
                p95: 250
                p99: 250
            memory:
              busiestHour:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: a4fa020f4e472909
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 524288000
              points: 2016
              startPeak: 524288000
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          meanPodsMilli: 1000
          peakPods: 1
          query:
            address: http://127.0.0.1:44405
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T13:30:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T13:35:00Z"
            stepSeconds: 300
    pods:
      observing: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 300
          confidence: 999503
          next: 300
          original: 500
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          steps:
          - after: 250
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 300
            before: 250
            factor: 1200000
            name: overhead
            note: +20%
          - after: 300
            before: 300
            factor: 1000000
            name: burst
            note: peak 250m is within 3 x p95
          - after: 300
            before: 300
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 300
            before: 300
            name: bounds
            note: within bounds
          - after: 300
            before: 300
            name: changeFilter
            note: already at the target
          target: 300
          uncapped: 300
        memory:
          baseline: 751828992
          confidence: 999503
          next: 751828992
          original: 1073741824
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: MinChange
          steps:
          - after: 524288000
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 681574400
            before: 524288000
            factor: 1300000
            name: overhead
            note: +30%
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: burst
            note: peak 500Mi is within 3 x p95
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 681574400
            before: 681574400
            name: bounds
            note: within bounds
          - after: 751828992
            before: 681574400
            name: changeFilter
            note: within 10% of 717Mi
          target: 681574400
          uncapped: 751828992
        name: app
      digest: ea2e6893bab8985ddbd678362f931311
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: f2c6469b876ef169
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 250
            points: 2016
            startPeak: 100
            window:
              p50: 100
              p90: 250
              p95: 250
              p99: 250
          memory:
            busiestHour:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: a4fa020f4e472909
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 524288000
            points: 2016
            startPeak: 524288000
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:30:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:35:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 300m
      memoryTotal: 717Mi
    state:
      accepted:
        change: 1
        previous:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        sizes:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
      brake:
        lowered: true
      lastChangeAt: "2027-01-04T13:35:24Z"
      lastID: 2
      original:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      outcomes:
      - result: Success
      seen:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      template:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      templateWrite:
        change: 1
        done: true
        from:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        id: 2
        to:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
      watchedSince: "2027-01-04T13:30:22Z"
    sync:
      synced: true
    timeline:
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Auto
      - field: updateStrategy.cooldown
        value: 1d
      - field: updateStrategy.templatePersistence.enabled
        value: "true"
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    verdicts:
    - effect: Wait
      message: The new size is under observation.
      pods: 1
      reason: Observing
      samplePods:
      - checkout-99879d69f-hddn6
      until: "2027-01-04T13:40:24Z"
    watch:
      source:
        address: http://127.0.0.1:44405
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:27Z"
    generation: 1
    name: deployment-ledger
    namespace: shop
    resourceVersion: "721"
    uid: 58a6066d-4045-499e-8d6f-c8b122b97b19
  spec:
    kind: Deployment
    name: ledger
    policy: ledger
  status:
    activity: Reverting
    containers:
    - current:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      held:
      - message: The last change is being reverted.
        reason: Reverted
        resource: cpu
        wanted:
          cpuRequest: 300m
      name: app
      next:
        cpuRequest: 300m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      suggested:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      target:
        cpuRequest: 300m
        memoryLimit: 1300Mi
        memoryRequest: 650Mi
      template:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
    history:
    - at: "2027-01-04T13:35:28Z"
      cause: Recommendation
      endedAt: "2027-01-04T13:35:28Z"
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - ledger-7bf9c76f5f-nxqvx
      pods: 1
      reason: oomkill
      result: Reverted
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    measurement:
      state: Fresh
    mode: Auto
    observedGeneration: 1
    pastReceipts:
    - change: 1
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      receipt:
        algorithm: 3
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            original: 500
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 200000
              percentile: 95
            steps:
            - after: 250
              before: 0
              name: percentile
              note: p95 of the whole window
            - after: 300
              before: 250
              factor: 1200000
              name: overhead
              note: +20%
            - after: 300
              before: 300
              factor: 1000000
              name: burst
              note: peak 250m is within 3 x p95
            - after: 300
              before: 300
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 300
              before: 300
              name: bounds
              note: within bounds
            - after: 300
              before: 300
              name: changeFilter
              note: one step from 500m
            target: 300
            uncapped: 300
          memory:
            baseline: 1073741824
            confidence: 999503
            next: 751828992
            original: 1073741824
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 300000
              percentile: 99
            restraint: MaxDecrease
            steps:
            - after: 524288000
              before: 0
              name: percentile
              note: p99 of the whole window
            - after: 681574400
              before: 524288000
              factor: 1300000
              name: overhead
              note: +30%
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: burst
              note: peak 500Mi is within 3 x p95
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 681574400
              before: 681574400
              name: bounds
              note: within bounds
            - after: 751828992
              before: 681574400
              name: changeFilter
              note: at most -30% from 1Gi
            target: 681574400
            uncapped: 681574400
          name: app
        digest: 4a78f764c4de4d611887ec0c7044d0ba
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: 7528c27b5a20ffe7
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T13:35:00Z"
              oldest: "2026-12-28T13:40:00Z"
              peak: 250
              points: 2016
              startPeak: 250
              window:
                p50: 100
                p90: 250
                p95: 250
                p99: 250
            memory:
              busiestHour:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: 9c5450da6dffc4a5
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T13:35:00Z"
              oldest: "2026-12-28T13:40:00Z"
              peak: 524288000
              points: 2016
              startPeak: 524288000
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          meanPodsMilli: 1000
          peakPods: 1
          query:
            address: http://127.0.0.1:44405
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T13:35:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T13:40:00Z"
            stepSeconds: 300
    pods:
      evaluating: 1
      pending: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 300
          original: 500
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          steps:
          - after: 250
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 300
            before: 250
            factor: 1200000
            name: overhead
            note: +20%
          - after: 300
            before: 300
            factor: 1000000
            name: burst
            note: peak 250m is within 3 x p95
          - after: 300
            before: 300
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 300
            before: 300
            name: bounds
            note: within bounds
          - after: 300
            before: 300
            name: changeFilter
            note: one step from 500m
          target: 300
          uncapped: 300
        memory:
          baseline: 1073741824
          confidence: 999503
          holds:
          - OOMKilled
          next: 1073741824
          original: 1073741824
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: Hold
          steps:
          - after: 524288000
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 681574400
            before: 524288000
            factor: 1300000
            name: overhead
            note: +30%
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: burst
            note: peak 500Mi is within 3 x p95
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 681574400
            before: 681574400
            name: bounds
            note: within bounds
          - after: 1073741824
            before: 681574400
            name: changeFilter
            note: 'held: it was OOM-killed'
          target: 681574400
          uncapped: 1073741824
        name: app
      digest: b55fa3198d7a6f93f9e8dd5bd31df568
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: 7528c27b5a20ffe7
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T13:35:00Z"
            oldest: "2026-12-28T13:40:00Z"
            peak: 250
            points: 2016
            startPeak: 250
            window:
              p50: 100
              p90: 250
              p95: 250
              p99: 250
          memory:
            busiestHour:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: 9c5450da6dffc4a5
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T13:35:00Z"
            oldest: "2026-12-28T13:40:00Z"
            peak: 524288000
            points: 2016
            startPeak: 524288000
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:40:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1Gi
    state:
      brake:
        harmedAt: "2027-01-04T13:35:28Z"
      consecutiveReverts: 1
      harmedSizes:
      - at: "2027-01-04T13:35:28Z"
        change: 2
        container: app
        detail: it was OOM-killed
        harm: oomkill
        limit: 1503657984
        needed: 576716800
        pod: ledger-7bf9c76f5f-nxqvx
        request: 751828992
        resource: memory
      kills:
      - at: "2027-01-04T13:30:28Z"
        container: app
      lastChangeAt: "2027-01-04T13:35:28Z"
      lastID: 2
      original:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      outcomes:
      - harm: oomkill
        result: Reverted
      proposed:
        app:
          cpuRequest: 300m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      rejections:
      - at: "2027-01-04T13:35:28Z"
        container: app
        count: 1
        harm: oomkill
        policyGeneration: 1
        request: 751828992
        resource: memory
      revert:
        at: "2027-01-04T13:35:28Z"
        change: 1
        harm: oomkill
        open: 1
        pod: ledger-7bf9c76f5f-nxqvx
      seen:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      watchedSince: "2027-01-04T13:35:28Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T13:30:28Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: ledger-7bf9c76f5f-nxqvx
        id: 1
        part: 1
        podNames:
        - ledger-7bf9c76f5f-nxqvx
        pods: 1
        type: Kill
      - at: "2027-01-04T13:35:28Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: ledger-7bf9c76f5f-nxqvx
        from:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
        id: 1
        part: 2
        podNames:
        - ledger-7bf9c76f5f-nxqvx
        pods: 1
        to:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        type: Revert
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Auto
      - field: updateStrategy.cooldown
        value: 1d
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    verdicts:
    - effect: Wait
      message: the cooldown of 2d since the last change is not over; it is 2 times
        as long after a revert
      object: AttunePolicy/ledger
      reason: CooldownActive
      until: "2027-01-06T13:35:28Z"
    - effect: Wait
      message: The last change is being reverted.
      reason: Reverted
    - effect: Wait
      message: The pod's earlier change ends first.
      pods: 1
      reason: EarlierChange
      samplePods:
      - ledger-7bf9c76f5f-nxqvx
    - effect: Warn
      fix: 'See what was changed: kubectl attune history -n shop deployment/ledger'
      message: 'Container app of pod ledger-7bf9c76f5f-nxqvx came to harm (oomkill)
        with a memory request of 717Mi and a limit of 1434Mi, at 2027-01-04T13:35:28Z:
        it was OOM-killed. Its memory goes back to the original size.'
      reason: Harmed
      remedy:
        commands:
        - - kubectl
          - attune
          - history
          - -n
          - shop
          - deployment/ledger
        text: See what was changed
    watch:
      source:
        address: http://127.0.0.1:44405
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:21Z"
    generation: 1
    name: deployment-mail
    namespace: shop
    resourceVersion: "625"
    uid: 078e6fe7-b6ea-43f1-a8ec-1c1d5a877239
  spec:
    kind: Deployment
    name: mail
    policy: mail
  status:
    activity: Blocked
    containers:
    - current:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      held:
      - message: The size is held since an undo.
        reason: UndoHeld
        resource: cpu
        wanted:
          cpuRequest: 300m
      - message: The size is held since an undo.
        reason: UndoHeld
        resource: memory
        wanted:
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      name: app
      next:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      suggested:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      target:
        cpuRequest: 300m
        memoryLimit: 1300Mi
        memoryRequest: 650Mi
      template:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
    history:
    - at: "2027-01-04T13:30:22Z"
      cause: Recommendation
      endedAt: "2027-01-04T13:35:26Z"
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - mail-65857f579c-qgqdx
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T13:35:26Z"
      cause: Undo
      endedAt: "2027-01-04T13:35:26Z"
      from:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      id: 2
      method: InPlace
      podNames:
      - mail-65857f579c-qgqdx
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
    measurement:
      state: Fresh
    mode: Canary
    observedGeneration: 1
    pastReceipts:
    - change: 1
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      receipt:
        algorithm: 3
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            original: 500
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 200000
              percentile: 95
            steps:
            - after: 250
              before: 0
              name: percentile
              note: p95 of the whole window
            - after: 300
              before: 250
              factor: 1200000
              name: overhead
              note: +20%
            - after: 300
              before: 300
              factor: 1000000
              name: burst
              note: peak 250m is within 3 x p95
            - after: 300
              before: 300
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 300
              before: 300
              name: bounds
              note: within bounds
            - after: 300
              before: 300
              name: changeFilter
              note: one step from 500m
            target: 300
            uncapped: 300
          memory:
            baseline: 1073741824
            confidence: 999503
            next: 751828992
            original: 1073741824
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 300000
              percentile: 99
            restraint: MaxDecrease
            steps:
            - after: 524288000
              before: 0
              name: percentile
              note: p99 of the whole window
            - after: 681574400
              before: 524288000
              factor: 1300000
              name: overhead
              note: +30%
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: burst
              note: peak 500Mi is within 3 x p95
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 681574400
              before: 681574400
              name: bounds
              note: within bounds
            - after: 751828992
              before: 681574400
              name: changeFilter
              note: at most -30% from 1Gi
            target: 681574400
            uncapped: 681574400
          name: app
        digest: 8bfa3bd4eaaec0caa5614f005da8dbbe
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: f2c6469b876ef169
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 250
              points: 2016
              startPeak: 100
              window:
                p50: 100
                p90: 250
                p95: 250
                p99: 250
            memory:
              busiestHour:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: a4fa020f4e472909
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 524288000
              points: 2016
              startPeak: 524288000
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          meanPodsMilli: 1000
          peakPods: 1
          query:
            address: http://127.0.0.1:44405
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T13:30:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T13:35:00Z"
            stepSeconds: 300
    pods:
      pending: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 300
          original: 500
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          steps:
          - after: 250
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 300
            before: 250
            factor: 1200000
            name: overhead
            note: +20%
          - after: 300
            before: 300
            factor: 1000000
            name: burst
            note: peak 250m is within 3 x p95
          - after: 300
            before: 300
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 300
            before: 300
            name: bounds
            note: within bounds
          - after: 300
            before: 300
            name: changeFilter
            note: one step from 500m
          target: 300
          uncapped: 300
        memory:
          baseline: 1073741824
          confidence: 999503
          next: 751828992
          original: 1073741824
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: MaxDecrease
          steps:
          - after: 524288000
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 681574400
            before: 524288000
            factor: 1300000
            name: overhead
            note: +30%
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: burst
            note: peak 500Mi is within 3 x p95
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 681574400
            before: 681574400
            name: bounds
            note: within bounds
          - after: 751828992
            before: 681574400
            name: changeFilter
            note: at most -30% from 1Gi
          target: 681574400
          uncapped: 681574400
        name: app
      digest: 8bfa3bd4eaaec0caa5614f005da8dbbe
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: f2c6469b876ef169
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 250
            points: 2016
            startPeak: 100
            window:
              p50: 100
              p90: 250
              p95: 250
              p99: 250
          memory:
            busiestHour:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: a4fa020f4e472909
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 524288000
            points: 2016
            startPeak: 524288000
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:30:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:35:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1Gi
    state:
      accepted:
        change: 2
        previous:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
        sizes:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
      lastChangeAt: "2027-01-04T13:30:22Z"
      lastID: 2
      lastRequest:
        at: "2027-01-04T13:30:26Z"
        onWorkload: true
        policyUID: ""
      original:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      outcomes:
      - result: Success
      seen:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      undo: previous@2027-01-04T13:30:26Z
      watchedSince: "2027-01-04T13:30:22Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T13:35:24Z"
        endedAt: "2027-01-04T13:35:26Z"
        factors:
        - detail: The canary of change 1 has passed, and autoPromote is off.
          input: Verdict
          name: AwaitingPromotion
        id: 1
        part: 1
        type: Hold
      - at: "2027-01-04T13:35:26Z"
        factors:
        - detail: The size is held since an undo.
          input: Verdict
          name: UndoHeld
        id: 2
        part: 1
        type: Hold
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Canary
      - field: updateStrategy.cooldown
        value: 1d
      - field: updateStrategy.canary.percentage
        value: "50"
      - field: updateStrategy.canary.observationPeriod
        value: 5m
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    undo:
      back: 1
      pods: 1
      request: previous@2027-01-04T13:30:26Z
    verdicts:
    - effect: Block
      fix: kubectl attune resume -n shop deployment/mail
      message: The size is held since an undo.
      reason: UndoHeld
      remedy:
        commands:
        - - kubectl
          - attune
          - resume
          - -n
          - shop
          - deployment/mail
        effect: A pause or an undo ends, and reverted sizes and edit wars are forgotten.
    - effect: Wait
      message: the cooldown of 1d since the last change is not over
      object: AttunePolicy/mail
      reason: CooldownActive
      until: "2027-01-05T13:30:22Z"
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:28Z"
    generation: 1
    name: deployment-queue
    namespace: shop
    resourceVersion: "761"
    uid: 56bc9892-df90-44c3-b910-018d4ad341d0
  spec:
    kind: Deployment
    name: queue
    policy: queue
  status:
    activity: Reverting
    containers:
    - current:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      held:
      - message: The last change is being reverted.
        reason: Reverted
        resource: cpu
        wanted:
          cpuRequest: 300m
      name: app
      next:
        cpuRequest: 300m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      suggested:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      target:
        cpuRequest: 300m
        memoryLimit: 1300Mi
        memoryRequest: 650Mi
      template:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
    history:
    - at: "2027-01-04T13:35:28Z"
      cause: Recommendation
      endedAt: "2027-01-04T13:35:29Z"
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - queue-56fbb5845c-rk4tq
      pods: 1
      reason: oomkill
      result: Reverted
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    measurement:
      state: Fresh
    mode: Auto
    observedGeneration: 1
    pastReceipts:
    - change: 1
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      receipt:
        algorithm: 3
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            original: 500
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 200000
              percentile: 95
            steps:
            - after: 250
              before: 0
              name: percentile
              note: p95 of the whole window
            - after: 300
              before: 250
              factor: 1200000
              name: overhead
              note: +20%
            - after: 300
              before: 300
              factor: 1000000
              name: burst
              note: peak 250m is within 3 x p95
            - after: 300
              before: 300
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 300
              before: 300
              name: bounds
              note: within bounds
            - after: 300
              before: 300
              name: changeFilter
              note: one step from 500m
            target: 300
            uncapped: 300
          memory:
            baseline: 1073741824
            confidence: 999503
            next: 751828992
            original: 1073741824
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 300000
              percentile: 99
            restraint: MaxDecrease
            steps:
            - after: 524288000
              before: 0
              name: percentile
              note: p99 of the whole window
            - after: 681574400
              before: 524288000
              factor: 1300000
              name: overhead
              note: +30%
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: burst
              note: peak 500Mi is within 3 x p95
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 681574400
              before: 681574400
              name: bounds
              note: within bounds
            - after: 751828992
              before: 681574400
              name: changeFilter
              note: at most -30% from 1Gi
            target: 681574400
            uncapped: 681574400
          name: app
        digest: 2a07f0ba20036279f2ea2c02f9c10b1e
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: 7528c27b5a20ffe7
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T13:35:00Z"
              oldest: "2026-12-28T13:40:00Z"
              peak: 250
              points: 2016
              startPeak: 250
              window:
                p50: 100
                p90: 250
                p95: 250
                p99: 250
            memory:
              busiestHour:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: 9c5450da6dffc4a5
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T13:35:00Z"
              oldest: "2026-12-28T13:40:00Z"
              peak: 524288000
              points: 2016
              startPeak: 524288000
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          meanPodsMilli: 1000
          peakPods: 1
          query:
            address: http://127.0.0.1:44405
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T13:35:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T13:40:00Z"
            stepSeconds: 300
    pods:
      evaluating: 1
      pending: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 300
          original: 500
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          steps:
          - after: 250
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 300
            before: 250
            factor: 1200000
            name: overhead
            note: +20%
          - after: 300
            before: 300
            factor: 1000000
            name: burst
            note: peak 250m is within 3 x p95
          - after: 300
            before: 300
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 300
            before: 300
            name: bounds
            note: within bounds
          - after: 300
            before: 300
            name: changeFilter
            note: one step from 500m
          target: 300
          uncapped: 300
        memory:
          baseline: 1073741824
          confidence: 999503
          holds:
          - OOMKilled
          next: 1073741824
          original: 1073741824
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: Hold
          steps:
          - after: 524288000
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 681574400
            before: 524288000
            factor: 1300000
            name: overhead
            note: +30%
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: burst
            note: peak 500Mi is within 3 x p95
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 681574400
            before: 681574400
            name: bounds
            note: within bounds
          - after: 1073741824
            before: 681574400
            name: changeFilter
            note: 'held: it was OOM-killed'
          target: 681574400
          uncapped: 1073741824
        name: app
      digest: 6aae32b3fbc33d4b7e40ae26a0ec917f
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: 7528c27b5a20ffe7
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T13:35:00Z"
            oldest: "2026-12-28T13:40:00Z"
            peak: 250
            points: 2016
            startPeak: 250
            window:
              p50: 100
              p90: 250
              p95: 250
              p99: 250
          memory:
            busiestHour:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: 9c5450da6dffc4a5
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T13:35:00Z"
            oldest: "2026-12-28T13:40:00Z"
            peak: 524288000
            points: 2016
            startPeak: 524288000
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:40:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1Gi
    state:
      brake:
        harmedAt: "2027-01-04T13:35:29Z"
      consecutiveReverts: 1
      harmedSizes:
      - at: "2027-01-04T13:35:29Z"
        change: 2
        container: app
        detail: it was OOM-killed
        harm: oomkill
        limit: 1503657984
        needed: 576716800
        pod: queue-56fbb5845c-rk4tq
        request: 751828992
        resource: memory
      kills:
      - at: "2027-01-04T13:30:29Z"
        container: app
      lastChangeAt: "2027-01-04T13:35:29Z"
      lastID: 2
      lastRequest:
        at: "2027-01-04T13:30:29Z"
        onWorkload: true
        policyUID: ""
      original:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      outcomes:
      - harm: oomkill
        result: Reverted
      proposed:
        app:
          cpuRequest: 300m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      resumed: "2027-01-04T13:30:29Z"
      revert:
        at: "2027-01-04T13:35:29Z"
        change: 1
        harm: oomkill
        open: 1
        pod: queue-56fbb5845c-rk4tq
      seen:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      watchedSince: "2027-01-04T13:35:28Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T13:30:29Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: queue-56fbb5845c-rk4tq
        id: 1
        part: 1
        podNames:
        - queue-56fbb5845c-rk4tq
        pods: 1
        type: Kill
      - at: "2027-01-04T13:35:29Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: queue-56fbb5845c-rk4tq
        from:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
        id: 1
        part: 2
        podNames:
        - queue-56fbb5845c-rk4tq
        pods: 1
        to:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        type: Revert
      - at: "2027-01-04T13:35:29Z"
        id: 2
        part: 1
        type: Resume
      - at: "2027-01-04T13:35:29Z"
        factors:
        - detail: The memory limit was raised while the container was down, so it
            may not have taken. It is confirmed once the container stays up.
          input: Verdict
          name: ResizeUnconfirmed
        id: 2
        part: 2
        podNames:
        - queue-56fbb5845c-rk4tq
        pods: 1
        type: Hold
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Auto
      - field: updateStrategy.cooldown
        value: 1d
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    verdicts:
    - effect: Wait
      message: The memory limit was raised while the container was down, so it may
        not have taken. It is confirmed once the container stays up.
      pods: 1
      reason: ResizeUnconfirmed
      samplePods:
      - queue-56fbb5845c-rk4tq
    - effect: Wait
      message: the cooldown of 2d since the last change is not over; it is 2 times
        as long after a revert
      object: AttunePolicy/queue
      reason: CooldownActive
      until: "2027-01-06T13:35:29Z"
    - effect: Wait
      message: The last change is being reverted.
      reason: Reverted
    - effect: Wait
      message: The pod's earlier change ends first.
      pods: 1
      reason: EarlierChange
      samplePods:
      - queue-56fbb5845c-rk4tq
    - effect: Warn
      fix: 'See what was changed: kubectl attune history -n shop deployment/queue'
      message: 'Container app of pod queue-56fbb5845c-rk4tq came to harm (oomkill)
        with a memory request of 717Mi and a limit of 1434Mi, at 2027-01-04T13:35:29Z:
        it was OOM-killed. Its memory goes back to the original size.'
      reason: Harmed
      remedy:
        commands:
        - - kubectl
          - attune
          - history
          - -n
          - shop
          - deployment/queue
        text: See what was changed
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:21Z"
    generation: 1
    name: deployment-search
    namespace: shop
    resourceVersion: "651"
    uid: 48d1c0ea-ed03-415c-8b0c-0e03cb44cd74
  spec:
    kind: Deployment
    name: search
    policy: search
  status:
    activity: Observing
    containers:
    - current:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      name: app
      next:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      suggested:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      target:
        cpuRequest: 300m
        memoryLimit: 1300Mi
        memoryRequest: 650Mi
      template:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
    history:
    - at: "2027-01-04T13:30:22Z"
      cause: Recommendation
      endedAt: "2027-01-04T13:35:24Z"
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - search-bd69bb9c6-gfpq8
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T13:35:27Z"
      cause: StartupBoost
      firstAt: "2027-01-04T13:35:26Z"
      from:
        app:
          cpuRequest: 300m
      id: 0
      method: InPlace
      part: 1
      podNames:
      - search-bd69bb9c6-gfpq8
      - search-bd69bb9c6-zj9q8
      pods: 2
      result: Success
      to:
        app:
          cpuRequest: 600m
    - at: "2027-01-04T13:35:27Z"
      cause: InitialSizing
      factors:
      - change: 1
        input: Follows
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: Admission
      part: 2
      podNames:
      - search-bd69bb9c6-zj9q8
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    measurement:
      state: Fresh
    mode: Auto
    observedGeneration: 1
    pastReceipts:
    - change: 1
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      receipt:
        algorithm: 3
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            original: 500
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 200000
              percentile: 95
            steps:
            - after: 250
              before: 0
              name: percentile
              note: p95 of the whole window
            - after: 300
              before: 250
              factor: 1200000
              name: overhead
              note: +20%
            - after: 300
              before: 300
              factor: 1000000
              name: burst
              note: peak 250m is within 3 x p95
            - after: 300
              before: 300
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 300
              before: 300
              name: bounds
              note: within bounds
            - after: 300
              before: 300
              name: changeFilter
              note: one step from 500m
            target: 300
            uncapped: 300
          memory:
            baseline: 1073741824
            confidence: 999503
            next: 751828992
            original: 1073741824
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 300000
              percentile: 99
            restraint: MaxDecrease
            steps:
            - after: 524288000
              before: 0
              name: percentile
              note: p99 of the whole window
            - after: 681574400
              before: 524288000
              factor: 1300000
              name: overhead
              note: +30%
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: burst
              note: peak 500Mi is within 3 x p95
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 681574400
              before: 681574400
              name: bounds
              note: within bounds
            - after: 751828992
              before: 681574400
              name: changeFilter
              note: at most -30% from 1Gi
            target: 681574400
            uncapped: 681574400
          name: app
        digest: ca7d90876391c7ce00b23dae5b167198
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: f2c6469b876ef169
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 250
              points: 2016
              startPeak: 100
              window:
                p50: 100
                p90: 250
                p95: 250
                p99: 250
            memory:
              busiestHour:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: a4fa020f4e472909
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 524288000
              points: 2016
              startPeak: 524288000
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          meanPodsMilli: 1000
          peakPods: 1
          query:
            address: http://127.0.0.1:44405
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T13:30:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T13:35:00Z"
            stepSeconds: 300
    pods:
      boosted: 1
      observing: 1
      total: 1
    policyGeneration: 2
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 300
          confidence: 999503
          next: 300
          original: 500
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          steps:
          - after: 250
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 300
            before: 250
            factor: 1200000
            name: overhead
            note: +20%
          - after: 300
            before: 300
            factor: 1000000
            name: burst
            note: peak 250m is within 3 x p95
          - after: 300
            before: 300
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 300
            before: 300
            name: bounds
            note: within bounds
          - after: 300
            before: 300
            name: changeFilter
            note: already at the target
          target: 300
          uncapped: 300
        memory:
          baseline: 751828992
          confidence: 999503
          next: 751828992
          original: 1073741824
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: MinChange
          steps:
          - after: 524288000
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 681574400
            before: 524288000
            factor: 1300000
            name: overhead
            note: +30%
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: burst
            note: peak 500Mi is within 3 x p95
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 681574400
            before: 681574400
            name: bounds
            note: within bounds
          - after: 751828992
            before: 681574400
            name: changeFilter
            note: within 10% of 717Mi
          target: 681574400
          uncapped: 751828992
        name: app
      digest: ca02d976c670709e69bff7509f5b44e6
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: f2c6469b876ef169
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 250
            points: 2016
            startPeak: 100
            window:
              p50: 100
              p90: 250
              p95: 250
              p99: 250
          memory:
            busiestHour:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: a4fa020f4e472909
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 524288000
            points: 2016
            startPeak: 524288000
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:30:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:35:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 300m
      memoryTotal: 717Mi
    state:
      accepted:
        change: 1
        previous:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        sizes:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
      brake:
        lowered: true
      lastChangeAt: "2027-01-04T13:30:22Z"
      lastID: 1
      original:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      outcomes:
      - result: Success
      seen:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      watchedSince: "2027-01-04T13:30:22Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T13:35:26Z"
        factors:
        - input: Setting
          manager: sandbox
          name: cpu.startupBoost
          origin: AttunePolicy/search
          to: "on"
        - input: Setting
          manager: sandbox
          name: cpu.startupBoost.multiplier
          origin: AttunePolicy/search
          to: "2"
        - input: Setting
          manager: sandbox
          name: cpu.startupBoost.duration
          origin: AttunePolicy/search
          to: 30m
        id: 1
        part: 1
        type: SettingEdit
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: cpu.startupBoost
        value: "on"
      - field: cpu.startupBoost.multiplier
        value: "2"
      - field: cpu.startupBoost.duration
        value: 30m
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Auto
      - field: updateStrategy.cooldown
        value: 1d
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    verdicts:
    - effect: Wait
      message: The new size is under observation.
      pods: 1
      reason: Observing
      samplePods:
      - search-bd69bb9c6-zj9q8
      until: "2027-01-04T13:40:27Z"
    watch:
      source:
        address: http://127.0.0.1:44405
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:21Z"
    generation: 1
    name: deployment-web
    namespace: shop
    resourceVersion: "569"
    uid: 68f65946-05b7-476d-845a-559655835e4a
  spec:
    kind: Deployment
    name: web
    policy: web
  status:
    activity: Settled
    containers:
    - current:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      name: app
      next:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      suggested:
        cpuRequest: 300m
        memoryLimit: 1434Mi
        memoryRequest: 717Mi
      target:
        cpuRequest: 300m
        memoryLimit: 1300Mi
        memoryRequest: 650Mi
      template:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
    history:
    - at: "2027-01-04T13:30:22Z"
      cause: Recommendation
      endedAt: "2027-01-04T13:35:24Z"
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - web-7846877bb6-sf7d9
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T13:30:24Z"
      cause: RequestMoved
      endedAt: "2027-01-04T13:30:24Z"
      factors:
      - change: 1
        input: Follows
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      hpa:
        from: 60
        hpa: web
        resource: cpu
        to: 100
      id: 2
      method: HPATarget
      result: Success
    measurement:
      state: Fresh
    mode: Auto
    observedGeneration: 1
    pastReceipts:
    - change: 1
      factors:
      - container: app
        from: 250m
        input: Gap
        name: p95
        resource: cpu
        to: 300m
      - container: app
        from: 500Mi
        input: Gap
        name: p99
        resource: memory
        to: 650Mi
      receipt:
        algorithm: 3
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            original: 500
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 200000
              percentile: 95
            steps:
            - after: 250
              before: 0
              name: percentile
              note: p95 of the whole window
            - after: 300
              before: 250
              factor: 1200000
              name: overhead
              note: +20%
            - after: 300
              before: 300
              factor: 1000000
              name: burst
              note: peak 250m is within 3 x p95
            - after: 300
              before: 300
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 300
              before: 300
              name: bounds
              note: within bounds
            - after: 300
              before: 300
              name: changeFilter
              note: one step from 500m
            target: 300
            uncapped: 300
          memory:
            baseline: 1073741824
            confidence: 999503
            next: 751828992
            original: 1073741824
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              burstWithinPeak: true
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
              minimumHistorySeconds: 86400
              overhead: 300000
              percentile: 99
            restraint: MaxDecrease
            steps:
            - after: 524288000
              before: 0
              name: percentile
              note: p99 of the whole window
            - after: 681574400
              before: 524288000
              factor: 1300000
              name: overhead
              note: +30%
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: burst
              note: peak 500Mi is within 3 x p95
            - after: 681574400
              before: 681574400
              factor: 1000000
              name: confidence
              note: full confidence
            - after: 681574400
              before: 681574400
              name: bounds
              note: within bounds
            - after: 751828992
              before: 681574400
              name: changeFilter
              note: at most -30% from 1Gi
            target: 681574400
            uncapped: 681574400
          name: app
        digest: 2e2730e584ccd70e713f40d45fd3f5e1
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: f2c6469b876ef169
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 250
              points: 2016
              startPeak: 100
              window:
                p50: 100
                p90: 250
                p95: 250
                p99: 250
            memory:
              busiestHour:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
              coverage:
                seconds: 604800
                wholeWindow: true
              digest: a4fa020f4e472909
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T13:30:00Z"
              oldest: "2026-12-28T13:35:00Z"
              peak: 524288000
              points: 2016
              startPeak: 524288000
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          meanPodsMilli: 1000
          peakPods: 1
          query:
            address: http://127.0.0.1:44405
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T13:30:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T13:35:00Z"
            stepSeconds: 300
    pods:
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 300
          confidence: 999503
          next: 300
          original: 500
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          steps:
          - after: 250
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 300
            before: 250
            factor: 1200000
            name: overhead
            note: +20%
          - after: 300
            before: 300
            factor: 1000000
            name: burst
            note: peak 250m is within 3 x p95
          - after: 300
            before: 300
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 300
            before: 300
            name: bounds
            note: within bounds
          - after: 300
            before: 300
            name: changeFilter
            note: already at the target
          target: 300
          uncapped: 300
        memory:
          baseline: 751828992
          confidence: 999503
          next: 751828992
          original: 1073741824
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          restraint: MinChange
          steps:
          - after: 524288000
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 681574400
            before: 524288000
            factor: 1300000
            name: overhead
            note: +30%
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: burst
            note: peak 500Mi is within 3 x p95
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 681574400
            before: 681574400
            name: bounds
            note: within bounds
          - after: 751828992
            before: 681574400
            name: changeFilter
            note: within 10% of 717Mi
          target: 681574400
          uncapped: 751828992
        name: app
      digest: 297ebc1e5be3816e67df1eca588e0b45
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: f2c6469b876ef169
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 250
            points: 2016
            startPeak: 100
            window:
              p50: 100
              p90: 250
              p95: 250
              p99: 250
          memory:
            busiestHour:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: a4fa020f4e472909
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T13:30:00Z"
            oldest: "2026-12-28T13:35:00Z"
            peak: 524288000
            points: 2016
            startPeak: 524288000
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:30:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:35:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 300m
      memoryTotal: 717Mi
    state:
      accepted:
        change: 1
        previous:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        sizes:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
      brake:
        lowered: true
      hpaTargets:
      - hpa: web
        originalPercent: 60
        originalRequest: 500
        percent: 100
        previous: 60
        request: 300
        resource: cpu
        settled: 100
        stored: true
        wanted: 100
      lastChangeAt: "2027-01-04T13:30:22Z"
      lastID: 2
      original:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      outcomes:
      - result: Success
      seen:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      watchedSince: "2027-01-04T13:30:22Z"
    sync:
      synced: true
    timeline:
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "true"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: updateStrategy.type
        value: Auto
      - field: updateStrategy.cooldown
        value: 1d
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    watch:
      source:
        address: http://127.0.0.1:44405
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T13:30:27Z"
    generation: 1
    name: deployment-worker
    namespace: shop
    resourceVersion: "682"
    uid: fcd5251d-3eed-4b71-a0d7-8c2bbc3c4459
  spec:
    kind: Deployment
    name: worker
    policy: worker
  status:
    activity: Resizing
    containers:
    - current:
        cpuRequest: 500m
        memoryLimit: 2458Mi
        memoryRequest: 1229Mi
      name: app
      next:
        cpuRequest: 500m
        memoryLimit: 2458Mi
        memoryRequest: 1229Mi
      suggested:
        cpuRequest: 500m
        memoryLimit: 2458Mi
        memoryRequest: 1229Mi
      target:
        cpuRequest: 300m
        memoryLimit: 2458Mi
        memoryRequest: 1229Mi
      template:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
    history:
    - at: "2027-01-04T13:35:27Z"
      cause: OOMBump
      factors:
      - container: app
        input: Harm
        name: oomkill
        pod: worker-5fbcf7f8cd-phh4b
      from:
        app:
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - worker-5fbcf7f8cd-phh4b
      pods: 1
      result: Success
      to:
        app:
          memoryLimit: 2458Mi
          memoryRequest: 1229Mi
    measurement:
      state: Fresh
    mode: Auto
    observedGeneration: 1
    pods:
      applying: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 3
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 500
          original: 500
          parameters:
            allowDecrease: false
            burstSensitivity: 100000
            burstWithinPeak: true
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 200000
            percentile: 95
          restraint: NoDecrease
          steps:
          - after: 250
            before: 0
            name: percentile
            note: p95 of the whole window
          - after: 300
            before: 250
            factor: 1200000
            name: overhead
            note: +20%
          - after: 300
            before: 300
            factor: 1000000
            name: burst
            note: peak 250m is within 3 x p95
          - after: 300
            before: 300
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 300
            before: 300
            name: bounds
            note: within bounds
          - after: 500
            before: 300
            name: changeFilter
            note: allowDecrease=false keeps 500m
          target: 300
          uncapped: 500
        memory:
          baseline: 1288699904
          bound: oomFloor
          confidence: 999503
          holds:
          - OOMKilled
          next: 1288699904
          oomFloor: 1288699904
          original: 1073741824
          parameters:
            allowDecrease: false
            burstSensitivity: 100000
            burstWithinPeak: true
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
            minimumHistorySeconds: 86400
            overhead: 300000
            percentile: 99
          steps:
          - after: 524288000
            before: 0
            name: percentile
            note: p99 of the whole window
          - after: 681574400
            before: 524288000
            factor: 1300000
            name: overhead
            note: +30%
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: burst
            note: peak 500Mi is within 3 x p95
          - after: 681574400
            before: 681574400
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 1288699904
            before: 681574400
            name: bounds
            note: raised to the OOM floor
          - after: 1288699904
            before: 1288699904
            name: changeFilter
            note: already at the target
          target: 1288699904
          uncapped: 1288699904
        name: app
      digest: f2eac6e398ecaca848eb8598fca3fd1a
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: 7528c27b5a20ffe7
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T13:35:00Z"
            oldest: "2026-12-28T13:40:00Z"
            peak: 250
            points: 2016
            startPeak: 250
            window:
              p50: 100
              p90: 250
              p95: 250
              p99: 250
          memory:
            busiestHour:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
            coverage:
              seconds: 604800
              wholeWindow: true
            digest: 9c5450da6dffc4a5
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T13:35:00Z"
            oldest: "2026-12-28T13:40:00Z"
            peak: 524288000
            points: 2016
            startPeak: 524288000
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        meanPodsMilli: 1000
        peakPods: 1
        query:
          address: http://127.0.0.1:44405
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"worker-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T13:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"worker-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T13:40:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1229Mi
    state:
      kills:
      - at: "2027-01-04T13:30:27Z"
        container: app
      lastID: 1
      oomBumps:
      - change: 1
        container: app
        count: 1
        holdUntil: "2027-01-05T13:35:27Z"
        killedAt: "2027-01-04T13:30:27Z"
        limit: 2458Mi
        origin: 1Gi
        request: 1229Mi
      original:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      proposed:
        app:
          cpuRequest: 500m
          memoryLimit: 2458Mi
          memoryRequest: 1229Mi
      seen:
        app:
          cpuRequest: 500m
          memoryLimit: 2458Mi
          memoryRequest: 1229Mi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      watchedSince: "2027-01-04T13:35:27Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T13:30:27Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: worker-5fbcf7f8cd-phh4b
        id: 0
        part: 1
        podNames:
        - worker-5fbcf7f8cd-phh4b
        pods: 1
        type: Kill
      - at: "2027-01-04T13:35:27Z"
        factors:
        - detail: The memory limit was raised while the container was down, so it
            may not have taken. It is confirmed once the container stays up.
          input: Verdict
          name: ResizeUnconfirmed
        id: 1
        part: 1
        podNames:
        - worker-5fbcf7f8cd-phh4b
        pods: 1
        type: Hold
      settings:
      - digest: 12434fcf
        field: metricsSource.prometheus.address
      - field: cpu.maxAllowed
        value: "8"
      - field: cpu.allowDecrease
        value: "false"
      - field: memory.minAllowed
        value: 64Mi
      - field: memory.allowDecrease
        value: "false"
      - field: memory.controlledValues
        value: RequestsAndLimits
      - field: memory.oomBump
        value: "on"
      - field: updateStrategy.type
        value: Auto
      - field: updateStrategy.cooldown
        value: 1d
      - field: costPricing.cpuPerCoreHour
        value: "0.04"
      - field: costPricing.memoryPerGiBHour
        value: "0.005"
    verdicts:
    - effect: Wait
      message: The memory limit was raised while the container was down, so it may
        not have taken. It is confirmed once the container stays up.
      pods: 1
      reason: ResizeUnconfirmed
      samplePods:
      - worker-5fbcf7f8cd-phh4b
kind: AttuneWorkloadList
metadata:
  continue: ""
  resourceVersion: "765"
