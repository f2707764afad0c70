apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:53:15Z"
    generation: 1
    name: daemonset-logs
    namespace: shop
    resourceVersion: "532"
    uid: 882c9934-e8a3-45f7-b219-cc3773a05916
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
      digest: ee59d200d48c2cbb3b6a8897d8129101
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
            digest: fe7dbbe96fc269dd
            latest:
              high: 370
              low: 370
            newest: "2027-01-04T11:50:00Z"
            noStart: true
            oldest: "2026-12-28T11:55:00Z"
            peak: 370
            points: 2016
            skew:
              busiest: 370
              pod: logs-kt8lv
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
            digest: 2b299edf96b1e6d7
            latest:
              high: 94371840
              low: 94371840
            newest: "2027-01-04T11:50:00Z"
            noStart: true
            oldest: "2026-12-28T11:55:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"logs-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:50:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"logs-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:55:00Z"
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
      watchedSince: "2027-01-04T11:53:15Z"
    timeline:
      settings:
      - digest: 106e8e1e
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
    creationTimestamp: "2027-01-04T11:53:15Z"
    generation: 1
    name: daemonset-logs-data--64b2ad24f2
    namespace: shop
    resourceVersion: "522"
    uid: 057058a2-fc85-4bd4-96a1-726c813c7002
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
      digest: 650ca1d12ee432917a2e096c0a749b95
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
            digest: fe7dbbe96fc269dd
            latest:
              high: 370
              low: 370
            newest: "2027-01-04T11:50:00Z"
            noStart: true
            oldest: "2026-12-28T11:55:00Z"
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
            digest: 2b299edf96b1e6d7
            latest:
              high: 94371840
              low: 94371840
            newest: "2027-01-04T11:50:00Z"
            noStart: true
            oldest: "2026-12-28T11:55:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"logs-(?:(?:kt8lv|NONE))",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:50:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"logs-(?:(?:kt8lv|NONE))",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:55:00Z"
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
      podsSince: "2027-01-04T11:53:17Z"
      proposed:
        app:
          cpuRequest: 300m
          memoryRequest: 180Mi
      template:
        app:
          cpuRequest: 200m
          memoryRequest: 256Mi
      watchedSince: "2027-01-04T11:53:15Z"
    timeline:
      settings:
      - digest: 106e8e1e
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
    creationTimestamp: "2027-01-04T11:53:15Z"
    generation: 1
    name: daemonset-logs-general--fedf6e8d2a
    namespace: shop
    resourceVersion: "511"
    uid: 13085632-15df-46fc-9fa3-f8df21a467fb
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
      digest: c3def3f0b47f18118bf6499c83b20b36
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
            digest: 891c20fe9b8ab0ed
            latest:
              high: 40
              low: 40
            newest: "2027-01-04T11:50:00Z"
            noStart: true
            oldest: "2026-12-28T11:55:00Z"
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
            digest: 2b299edf96b1e6d7
            latest:
              high: 94371840
              low: 94371840
            newest: "2027-01-04T11:50:00Z"
            noStart: true
            oldest: "2026-12-28T11:55:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"logs-(?:(?:dq86c|NONE))",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:50:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"logs-(?:(?:dq86c|NONE))",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:55:00Z"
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
      podsSince: "2027-01-04T11:53:17Z"
      proposed:
        app:
          cpuRequest: 100m
          memoryRequest: 180Mi
      template:
        app:
          cpuRequest: 200m
          memoryRequest: 256Mi
      watchedSince: "2027-01-04T11:53:15Z"
    timeline:
      settings:
      - digest: 106e8e1e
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
    creationTimestamp: "2027-01-04T11:53:14Z"
    generation: 1
    name: deployment-cart
    namespace: shop
    resourceVersion: "574"
    uid: 817865f5-4ed7-46dd-98f2-612f2ba52bda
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
    - at: "2027-01-04T11:53:15Z"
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
      - cart-574c7f598b-j7l89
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
        digest: a88da08ada2f9454efb69a36defabadc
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
              digest: 8807bd560572f69a
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
              digest: 2171d8389968e801
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
            address: http://127.0.0.1:46303
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:50:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:55:00Z"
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
      digest: a88da08ada2f9454efb69a36defabadc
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
            digest: 8807bd560572f69a
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
            digest: 2171d8389968e801
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:50:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:55:00Z"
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
      lastChangeAt: "2027-01-04T11:53:15Z"
      lastID: 1
      open:
        applied: 1
        canary:
          pods:
          - cart-574c7f598b-j7l89
          policyGeneration: 1
          startedAt: "2027-01-04T11:53:17Z"
        cause: Recommendation
        from:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        id: 1
        openedAt: "2027-01-04T11:53:15Z"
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
      watchedSince: "2027-01-04T11:53:15Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:58:20Z"
        factors:
        - detail: The canary of change 1 has passed, and autoPromote is off.
          input: Verdict
          name: AwaitingPromotion
        id: 1
        part: 1
        type: Hold
      settings:
      - digest: 106e8e1e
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
        address: http://127.0.0.1:46303
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:53:14Z"
    generation: 1
    name: deployment-catalog
    namespace: shop
    resourceVersion: "462"
    uid: 23078484-d977-4466-afd2-bda0326efddc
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
      digest: 2813b49c51bb7d96b2a91ca2bba4ad2b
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
            digest: 8807bd560572f69a
            forecasts:
            - fit: 1
              lowest: 156
              risk: Low
              tail: 0
              usual: 151
              weights:
              - 80949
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
              - 919052
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
            digest: 2171d8389968e801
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
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"catalog-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:50:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"catalog-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:55:00Z"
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
      watchedSince: "2027-01-04T11:53:15Z"
    timeline:
      settings:
      - digest: 106e8e1e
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
    creationTimestamp: "2027-01-04T11:53:14Z"
    generation: 1
    name: deployment-checkout
    namespace: shop
    resourceVersion: "622"
    uid: 71136c28-9728-4f55-9830-5337c239bb73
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
    - at: "2027-01-04T11:53:15Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:58:20Z"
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
      - checkout-96d7f79cb-xgvbl
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T11:58:20Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:58:20Z"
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
        digest: 5c498d3ba6bdad2b3fcc4f49d0cfe368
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
              digest: 8807bd560572f69a
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
              digest: 2171d8389968e801
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
            address: http://127.0.0.1:46303
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:50:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:55:00Z"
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
      digest: 5a072406a0336f1e99293d747363849e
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
            digest: 8807bd560572f69a
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
            digest: 2171d8389968e801
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:50:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:55:00Z"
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
      lastChangeAt: "2027-01-04T11:58:20Z"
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
      watchedSince: "2027-01-04T11:53:15Z"
    sync:
      synced: true
    timeline:
      settings:
      - digest: 106e8e1e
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
      - checkout-99879d69f-gtmk7
      until: "2027-01-04T12:03:21Z"
    watch:
      source:
        address: http://127.0.0.1:46303
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:53:39Z"
    generation: 1
    name: deployment-ledger
    namespace: shop
    resourceVersion: "745"
    uid: 0541dcfa-4172-4b5b-bc89-3b97fc700409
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
    - at: "2027-01-04T11:58:40Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:58:40Z"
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
      - ledger-7bf9c76f5f-jzgzm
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
        digest: c2df048ffd91435c53643caa840ebc2f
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
              digest: 47e1d1956c852ea6
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:55:00Z"
              oldest: "2026-12-28T12:00:00Z"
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
              digest: b0730e4f69126c42
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:55:00Z"
              oldest: "2026-12-28T12:00:00Z"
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
            address: http://127.0.0.1:46303
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:55:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T12:00:00Z"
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
      digest: 5de2d919cae6c57000fb5baef4b27363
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
            digest: 47e1d1956c852ea6
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:55:00Z"
            oldest: "2026-12-28T12:00:00Z"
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
            digest: b0730e4f69126c42
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:55:00Z"
            oldest: "2026-12-28T12:00:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:55:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T12:00:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1Gi
    state:
      brake:
        harmedAt: "2027-01-04T11:58:40Z"
      consecutiveReverts: 1
      harmedSizes:
      - at: "2027-01-04T11:58:40Z"
        change: 2
        container: app
        detail: it was OOM-killed
        harm: oomkill
        limit: 1503657984
        needed: 576716800
        pod: ledger-7bf9c76f5f-jzgzm
        request: 751828992
        resource: memory
      kills:
      - at: "2027-01-04T11:53:40Z"
        container: app
      lastChangeAt: "2027-01-04T11:58:40Z"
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
      - at: "2027-01-04T11:58:40Z"
        container: app
        count: 1
        harm: oomkill
        policyGeneration: 1
        request: 751828992
        resource: memory
      revert:
        at: "2027-01-04T11:58:40Z"
        change: 1
        harm: oomkill
        open: 1
        pod: ledger-7bf9c76f5f-jzgzm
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
      watchedSince: "2027-01-04T11:58:40Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:53:40Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: ledger-7bf9c76f5f-jzgzm
        id: 1
        part: 1
        podNames:
        - ledger-7bf9c76f5f-jzgzm
        pods: 1
        type: Kill
      - at: "2027-01-04T11:58:40Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: ledger-7bf9c76f5f-jzgzm
        from:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
        id: 1
        part: 2
        podNames:
        - ledger-7bf9c76f5f-jzgzm
        pods: 1
        to:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        type: Revert
      settings:
      - digest: 106e8e1e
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
      until: "2027-01-06T11:58:40Z"
    - effect: Wait
      message: The last change is being reverted.
      reason: Reverted
    - effect: Wait
      message: The pod's earlier change ends first.
      pods: 1
      reason: EarlierChange
      samplePods:
      - ledger-7bf9c76f5f-jzgzm
    - effect: Warn
      fix: 'See what was changed: kubectl attune history -n shop deployment/ledger'
      message: 'Container app of pod ledger-7bf9c76f5f-jzgzm came to harm (oomkill)
        with a memory request of 717Mi and a limit of 1434Mi, at 2027-01-04T11:58:40Z:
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
        address: http://127.0.0.1:46303
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:53:14Z"
    generation: 1
    name: deployment-mail
    namespace: shop
    resourceVersion: "647"
    uid: 65d893ee-5bb3-4427-a856-a058834d4d18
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
    - at: "2027-01-04T11:53:15Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:58:38Z"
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
      - mail-65857f579c-pzvvk
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T11:58:38Z"
      cause: Undo
      endedAt: "2027-01-04T11:58:38Z"
      from:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      id: 2
      method: InPlace
      podNames:
      - mail-65857f579c-pzvvk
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
        digest: bf1f507f168053a2580d52800a03b77b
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
              digest: 8807bd560572f69a
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
              digest: 2171d8389968e801
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
            address: http://127.0.0.1:46303
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:50:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:55:00Z"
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
      digest: bf1f507f168053a2580d52800a03b77b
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
            digest: 8807bd560572f69a
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
            digest: 2171d8389968e801
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:50:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:55:00Z"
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
      lastChangeAt: "2027-01-04T11:53:15Z"
      lastID: 2
      lastRequest:
        at: "2027-01-04T11:53:38Z"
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
      undo: previous@2027-01-04T11:53:38Z
      watchedSince: "2027-01-04T11:53:15Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:58:20Z"
        endedAt: "2027-01-04T11:58:38Z"
        factors:
        - detail: The canary of change 1 has passed, and autoPromote is off.
          input: Verdict
          name: AwaitingPromotion
        id: 1
        part: 1
        type: Hold
      - at: "2027-01-04T11:58:38Z"
        factors:
        - detail: The size is held since an undo.
          input: Verdict
          name: UndoHeld
        id: 2
        part: 1
        type: Hold
      settings:
      - digest: 106e8e1e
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
      request: previous@2027-01-04T11:53:38Z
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
      until: "2027-01-05T11:53:15Z"
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:53:40Z"
    generation: 1
    name: deployment-queue
    namespace: shop
    resourceVersion: "785"
    uid: 4cba1275-0bcb-4e28-b07b-dd7c37a5beca
  spec:
    kind: Deployment
    name: queue
    policy: queue
  status:
    activity: Waiting
    containers:
    - current:
        cpuRequest: 500m
        memoryLimit: 2Gi
        memoryRequest: 1Gi
      held:
      - message: The last change was reverted, so nothing is lowered until the pods
          have passed another.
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
    - at: "2027-01-04T11:58:41Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:58:41Z"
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
      - queue-56fbb5845c-ktzjz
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
        digest: 51d3242c5e275573331fa052dc06a570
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
              digest: 47e1d1956c852ea6
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:55:00Z"
              oldest: "2026-12-28T12:00:00Z"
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
              digest: b0730e4f69126c42
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:55:00Z"
              oldest: "2026-12-28T12:00:00Z"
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
            address: http://127.0.0.1:46303
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:55:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T12:00:00Z"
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
      digest: b5979460ec6ffb7841140b41abecaefc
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
            digest: 47e1d1956c852ea6
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:55:00Z"
            oldest: "2026-12-28T12:00:00Z"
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
            digest: b0730e4f69126c42
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:55:00Z"
            oldest: "2026-12-28T12:00:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:55:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T12:00:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1Gi
    state:
      brake:
        harmedAt: "2027-01-04T11:58:41Z"
      consecutiveReverts: 1
      harmedSizes:
      - at: "2027-01-04T11:58:41Z"
        change: 2
        container: app
        detail: it was OOM-killed
        harm: oomkill
        limit: 1503657984
        needed: 576716800
        pod: queue-56fbb5845c-ktzjz
        request: 751828992
        resource: memory
      kills:
      - at: "2027-01-04T11:53:41Z"
        container: app
      lastChangeAt: "2027-01-04T11:58:41Z"
      lastID: 2
      lastRequest:
        at: "2027-01-04T11:53:41Z"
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
      resumed: "2027-01-04T11:53:41Z"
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
      watchedSince: "2027-01-04T11:58:41Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:53:41Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: queue-56fbb5845c-ktzjz
        id: 1
        part: 1
        podNames:
        - queue-56fbb5845c-ktzjz
        pods: 1
        type: Kill
      - at: "2027-01-04T11:58:41Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: queue-56fbb5845c-ktzjz
        from:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
        id: 1
        part: 2
        podNames:
        - queue-56fbb5845c-ktzjz
        pods: 1
        to:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        type: Revert
      - at: "2027-01-04T11:58:41Z"
        id: 2
        part: 1
        type: Resume
      settings:
      - digest: 106e8e1e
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
      object: AttunePolicy/queue
      reason: CooldownActive
      until: "2027-01-06T11:58:41Z"
    - effect: Warn
      fix: 'See what was changed: kubectl attune history -n shop deployment/queue'
      message: 'Container app of pod queue-56fbb5845c-ktzjz came to harm (oomkill)
        with a memory request of 717Mi and a limit of 1434Mi, at 2027-01-04T11:58:41Z:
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
    creationTimestamp: "2027-01-04T11:53:14Z"
    generation: 1
    name: deployment-search
    namespace: shop
    resourceVersion: "678"
    uid: 2fa66829-7b6f-48b4-8b3b-2524035e4591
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
    - at: "2027-01-04T11:53:16Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:58:20Z"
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
      - search-bd69bb9c6-22m7t
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T11:58:38Z"
      cause: StartupBoost
      from:
        app:
          cpuRequest: 300m
      id: 0
      method: InPlace
      part: 1
      podNames:
      - search-bd69bb9c6-22m7t
      - search-bd69bb9c6-l95sl
      pods: 2
      result: Success
      to:
        app:
          cpuRequest: 600m
    - at: "2027-01-04T11:58:38Z"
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
      - search-bd69bb9c6-l95sl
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
        digest: 70f65528fcbb433053e32dbc95bbc3df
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
              digest: 8807bd560572f69a
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
              digest: 2171d8389968e801
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
            address: http://127.0.0.1:46303
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:50:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:55:00Z"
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
      digest: 40e87bc0af7a87e413cb20036f376d66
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
            digest: 8807bd560572f69a
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
            digest: 2171d8389968e801
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:50:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:55:00Z"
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
      lastChangeAt: "2027-01-04T11:53:16Z"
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
      watchedSince: "2027-01-04T11:53:16Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:58:38Z"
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
      - digest: 106e8e1e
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
      - search-bd69bb9c6-l95sl
      until: "2027-01-04T12:03:38Z"
    watch:
      source:
        address: http://127.0.0.1:46303
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:53:14Z"
    generation: 1
    name: deployment-web
    namespace: shop
    resourceVersion: "588"
    uid: be814d5e-ef51-4b8f-b256-3ac6e7f7087b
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
    - at: "2027-01-04T11:53:17Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:58:20Z"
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
      - web-7846877bb6-265lk
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T11:53:19Z"
      cause: RequestMoved
      endedAt: "2027-01-04T11:53:19Z"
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
        digest: 7442c181dd46e1bc563d86bd963f81b9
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
              digest: 8807bd560572f69a
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
              digest: 2171d8389968e801
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:50:00Z"
              oldest: "2026-12-28T11:55:00Z"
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
            address: http://127.0.0.1:46303
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:50:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:55:00Z"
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
      digest: 5caa92c42c225a63edb533ca65aed11a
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
            digest: 8807bd560572f69a
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
            digest: 2171d8389968e801
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:50:00Z"
            oldest: "2026-12-28T11:55:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:50:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:55:00Z"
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
      lastChangeAt: "2027-01-04T11:53:17Z"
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
      watchedSince: "2027-01-04T11:53:16Z"
    sync:
      synced: true
    timeline:
      settings:
      - digest: 106e8e1e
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
        address: http://127.0.0.1:46303
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:53:38Z"
    generation: 1
    name: deployment-worker
    namespace: shop
    resourceVersion: "707"
    uid: d1a80477-b215-453d-b3df-02f3906ba394
  spec:
    kind: Deployment
    name: worker
    policy: worker
  status:
    activity: Settled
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
    - at: "2027-01-04T11:58:39Z"
      cause: OOMBump
      endedAt: "2027-01-04T11:58:39Z"
      factors:
      - container: app
        input: Harm
        name: oomkill
        pod: worker-5fbcf7f8cd-jcwbn
      from:
        app:
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - worker-5fbcf7f8cd-jcwbn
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
      digest: adc8b2026c5a027147f38a3fa80c75b8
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
            digest: 47e1d1956c852ea6
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:55:00Z"
            oldest: "2026-12-28T12:00:00Z"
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
            digest: b0730e4f69126c42
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:55:00Z"
            oldest: "2026-12-28T12:00:00Z"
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
          address: http://127.0.0.1:46303
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"worker-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:55:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"worker-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T12:00:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1229Mi
    state:
      kills:
      - at: "2027-01-04T11:53:39Z"
        container: app
      lastID: 1
      oomBumps:
      - change: 1
        container: app
        count: 1
        holdUntil: "2027-01-05T11:58:39Z"
        killedAt: "2027-01-04T11:53:39Z"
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
      watchedSince: "2027-01-04T11:58:39Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:53:39Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: worker-5fbcf7f8cd-jcwbn
        id: 0
        part: 1
        podNames:
        - worker-5fbcf7f8cd-jcwbn
        pods: 1
        type: Kill
      settings:
      - digest: 106e8e1e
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
kind: AttuneWorkloadList
metadata:
  continue: ""
  resourceVersion: "791"
