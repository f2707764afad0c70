apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:36:09Z"
    generation: 1
    name: deployment-cart
    namespace: shop
    resourceVersion: "552"
    uid: 56c427c1-af76-4c08-96ca-0f9858eb5ec7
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
    - at: "2027-01-04T11:36:10Z"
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
      - cart-574c7f598b-5q8zc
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
        digest: 9b583e961802f6796ce85768a7e1f6f1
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
              digest: f43d43ad3505eac7
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
              digest: 4889ae30ea594211
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
          query:
            address: http://127.0.0.1:34141
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:35:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:40:00Z"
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
      digest: 9b583e961802f6796ce85768a7e1f6f1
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
            digest: f43d43ad3505eac7
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
            digest: 4889ae30ea594211
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:40:00Z"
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
      lastChangeAt: "2027-01-04T11:36:10Z"
      lastID: 1
      open:
        applied: 1
        canary:
          pods:
          - cart-574c7f598b-5q8zc
          policyGeneration: 1
          startedAt: "2027-01-04T11:36:10Z"
        cause: Recommendation
        from:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        id: 1
        openedAt: "2027-01-04T11:36:10Z"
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
      watchedSince: "2027-01-04T11:36:10Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:41:12Z"
        factors:
        - detail: The canary of change 1 has passed, and autoPromote is off.
          input: Verdict
          name: AwaitingPromotion
        id: 1
        part: 1
        type: Hold
      settings:
      - digest: d87dca2c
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
        address: http://127.0.0.1:34141
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:36:09Z"
    generation: 1
    name: deployment-catalog
    namespace: shop
    resourceVersion: "454"
    uid: af0189a5-c569-440e-bbfe-a30b517195db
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
      digest: 608a2da50ba50652d9a3216b2e4fe7e9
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
            digest: f43d43ad3505eac7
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
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
            digest: 4889ae30ea594211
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
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"catalog-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"catalog-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:40:00Z"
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
      watchedSince: "2027-01-04T11:36:10Z"
    timeline:
      settings:
      - digest: d87dca2c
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
    creationTimestamp: "2027-01-04T11:36:09Z"
    generation: 1
    name: deployment-checkout
    namespace: shop
    resourceVersion: "597"
    uid: 6055dc31-1871-4c72-8a9d-54f07c0943e6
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
    - at: "2027-01-04T11:36:10Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:41:12Z"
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
      - checkout-96d7f79cb-7zjzb
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T11:41:13Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:41:13Z"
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
        digest: 408159e0c755a1056adfd10108a27d51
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
              digest: f43d43ad3505eac7
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
              digest: 4889ae30ea594211
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
          query:
            address: http://127.0.0.1:34141
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:35:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:40:00Z"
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
      digest: 5acc5b2a5e0961da0de9276076432162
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
            digest: f43d43ad3505eac7
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
            digest: 4889ae30ea594211
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:40:00Z"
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
      lastChangeAt: "2027-01-04T11:41:13Z"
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
      watchedSince: "2027-01-04T11:36:10Z"
    sync:
      synced: true
    timeline:
      settings:
      - digest: d87dca2c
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
      - checkout-99879d69f-swpp8
      until: "2027-01-04T11:46:13Z"
    watch:
      source:
        address: http://127.0.0.1:34141
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:36:15Z"
    generation: 1
    name: deployment-ledger
    namespace: shop
    resourceVersion: "710"
    uid: 98bd3581-7e64-441f-b090-8beb5f547c49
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
    - at: "2027-01-04T11:41:15Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:41:15Z"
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
      - ledger-7bf9c76f5f-qcllp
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
        digest: d5c89bb0ba73d9572dcef7830d7951ff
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
              digest: 461bf926e89251c3
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:40:00Z"
              oldest: "2026-12-28T11:45:00Z"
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
              digest: 8d58a640b3a66e4c
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:40:00Z"
              oldest: "2026-12-28T11:45:00Z"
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
          query:
            address: http://127.0.0.1:34141
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:40:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:45:00Z"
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
      digest: 0aa80aa77b797bfed872da88e90957ab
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
            digest: 461bf926e89251c3
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:40:00Z"
            oldest: "2026-12-28T11:45:00Z"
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
            digest: 8d58a640b3a66e4c
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:40:00Z"
            oldest: "2026-12-28T11:45:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:40:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:45:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1Gi
    state:
      brake:
        harmedAt: "2027-01-04T11:41:15Z"
      consecutiveReverts: 1
      harmedSizes:
      - at: "2027-01-04T11:41:15Z"
        change: 2
        container: app
        detail: it was OOM-killed
        harm: oomkill
        limit: 1503657984
        needed: 576716800
        pod: ledger-7bf9c76f5f-qcllp
        request: 751828992
        resource: memory
      kills:
      - at: "2027-01-04T11:36:15Z"
        container: app
      lastChangeAt: "2027-01-04T11:41:15Z"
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
      - at: "2027-01-04T11:41:15Z"
        container: app
        count: 1
        harm: oomkill
        policyGeneration: 1
        request: 751828992
        resource: memory
      revert:
        at: "2027-01-04T11:41:15Z"
        change: 1
        harm: oomkill
        open: 1
        pod: ledger-7bf9c76f5f-qcllp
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
      watchedSince: "2027-01-04T11:41:15Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:36:15Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: ledger-7bf9c76f5f-qcllp
        id: 1
        part: 1
        podNames:
        - ledger-7bf9c76f5f-qcllp
        pods: 1
        type: Kill
      - at: "2027-01-04T11:41:15Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: ledger-7bf9c76f5f-qcllp
        from:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
        id: 1
        part: 2
        podNames:
        - ledger-7bf9c76f5f-qcllp
        pods: 1
        to:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        type: Revert
      settings:
      - digest: d87dca2c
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
      until: "2027-01-06T11:41:15Z"
    - effect: Wait
      message: The last change is being reverted.
      reason: Reverted
    - effect: Wait
      message: The pod's earlier change ends first.
      pods: 1
      reason: EarlierChange
      samplePods:
      - ledger-7bf9c76f5f-qcllp
    - effect: Warn
      fix: 'See what was changed: kubectl attune history -n shop deployment/ledger'
      message: 'Container app of pod ledger-7bf9c76f5f-qcllp came to harm (oomkill)
        with a memory request of 717Mi and a limit of 1434Mi, at 2027-01-04T11:41:15Z:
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
        address: http://127.0.0.1:34141
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:36:09Z"
    generation: 1
    name: deployment-logs
    namespace: shop
    resourceVersion: "504"
    uid: 255b3bda-2eb3-4aa9-8418-d7274a1d172a
  spec:
    kind: Deployment
    name: logs
    policy: acp/shop
  status:
    activity: Recommending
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
      digest: 977925a3d0b67f9cab7ff0a798fca487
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
            digest: f43d43ad3505eac7
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
            digest: 4889ae30ea594211
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"logs-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"logs-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:40:00Z"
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
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      watchedSince: "2027-01-04T11:36:10Z"
    timeline:
      settings:
      - field: groupBy.nodeLabel
        value: kubernetes.io/hostname
      - digest: d87dca2c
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
    creationTimestamp: "2027-01-04T11:36:09Z"
    generation: 1
    name: deployment-mail
    namespace: shop
    resourceVersion: "616"
    uid: cdcbfe46-ef84-41cd-8acb-ad94a588ff1d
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
    - at: "2027-01-04T11:36:10Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:41:13Z"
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
      - mail-65857f579c-rshnw
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T11:41:14Z"
      cause: Undo
      endedAt: "2027-01-04T11:41:14Z"
      from:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      id: 2
      method: InPlace
      podNames:
      - mail-65857f579c-rshnw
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
        digest: 1f7d051bb8c6273ba5b77163fc9e110a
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
              digest: f43d43ad3505eac7
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
              digest: 4889ae30ea594211
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
          query:
            address: http://127.0.0.1:34141
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:35:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:40:00Z"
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
      digest: 1f7d051bb8c6273ba5b77163fc9e110a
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
            digest: f43d43ad3505eac7
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
            digest: 4889ae30ea594211
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:40:00Z"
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
      lastChangeAt: "2027-01-04T11:36:10Z"
      lastID: 2
      lastRequest:
        at: "2027-01-04T11:36:14Z"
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
      undo: previous@2027-01-04T11:36:14Z
      watchedSince: "2027-01-04T11:36:10Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:41:12Z"
        endedAt: "2027-01-04T11:41:13Z"
        factors:
        - detail: The canary of change 1 has passed, and autoPromote is off.
          input: Verdict
          name: AwaitingPromotion
        id: 1
        part: 1
        type: Hold
      - at: "2027-01-04T11:41:14Z"
        factors:
        - detail: The size is held since an undo.
          input: Verdict
          name: UndoHeld
        id: 2
        part: 1
        type: Hold
      settings:
      - digest: d87dca2c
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
      request: previous@2027-01-04T11:36:14Z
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
      until: "2027-01-05T11:36:10Z"
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:36:16Z"
    generation: 1
    name: deployment-queue
    namespace: shop
    resourceVersion: "757"
    uid: bfd943b8-c8d4-49f0-a3ae-af106e35149c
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
    - at: "2027-01-04T11:41:16Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:41:16Z"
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
      - queue-56fbb5845c-kvq5g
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
        digest: 0e82fdcb84f126295f7961866e4c747d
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
              digest: 461bf926e89251c3
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:40:00Z"
              oldest: "2026-12-28T11:45:00Z"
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
              digest: 8d58a640b3a66e4c
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:40:00Z"
              oldest: "2026-12-28T11:45:00Z"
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
          query:
            address: http://127.0.0.1:34141
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:40:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:45:00Z"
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
      digest: 8031960a5317c2aadd1671f5d336af75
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
            digest: 461bf926e89251c3
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:40:00Z"
            oldest: "2026-12-28T11:45:00Z"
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
            digest: 8d58a640b3a66e4c
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:40:00Z"
            oldest: "2026-12-28T11:45:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:40:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:45:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1Gi
    state:
      brake:
        harmedAt: "2027-01-04T11:41:16Z"
      consecutiveReverts: 1
      harmedSizes:
      - at: "2027-01-04T11:41:16Z"
        change: 2
        container: app
        detail: it was OOM-killed
        harm: oomkill
        limit: 1503657984
        needed: 576716800
        pod: queue-56fbb5845c-kvq5g
        request: 751828992
        resource: memory
      kills:
      - at: "2027-01-04T11:36:16Z"
        container: app
      lastChangeAt: "2027-01-04T11:41:16Z"
      lastID: 2
      lastRequest:
        at: "2027-01-04T11:36:16Z"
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
      resumed: "2027-01-04T11:36:16Z"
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
      watchedSince: "2027-01-04T11:41:16Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:36:16Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: queue-56fbb5845c-kvq5g
        id: 1
        part: 1
        podNames:
        - queue-56fbb5845c-kvq5g
        pods: 1
        type: Kill
      - at: "2027-01-04T11:41:16Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: queue-56fbb5845c-kvq5g
        from:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
        id: 1
        part: 2
        podNames:
        - queue-56fbb5845c-kvq5g
        pods: 1
        to:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        type: Revert
      - at: "2027-01-04T11:41:16Z"
        id: 2
        part: 1
        type: Resume
      settings:
      - digest: d87dca2c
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
      until: "2027-01-06T11:41:16Z"
    - effect: Warn
      fix: 'See what was changed: kubectl attune history -n shop deployment/queue'
      message: 'Container app of pod queue-56fbb5845c-kvq5g came to harm (oomkill)
        with a memory request of 717Mi and a limit of 1434Mi, at 2027-01-04T11:41:16Z:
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
    creationTimestamp: "2027-01-04T11:36:09Z"
    generation: 1
    name: deployment-search
    namespace: shop
    resourceVersion: "647"
    uid: 34e31cdb-733d-4c59-a9c4-3d62877eff1b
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
    - at: "2027-01-04T11:36:10Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:41:12Z"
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
      - search-bd69bb9c6-llmmn
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T11:41:14Z"
      cause: StartupBoost
      from:
        app:
          cpuRequest: 300m
      id: 0
      method: InPlace
      part: 1
      podNames:
      - search-bd69bb9c6-llmmn
      - search-bd69bb9c6-ndqm9
      pods: 2
      result: Success
      to:
        app:
          cpuRequest: 600m
    - at: "2027-01-04T11:41:14Z"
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
      - search-bd69bb9c6-ndqm9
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
        digest: 7e7569a8049aee37703c67b68a8bac4b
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
              digest: f43d43ad3505eac7
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
              digest: 4889ae30ea594211
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
          query:
            address: http://127.0.0.1:34141
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:35:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:40:00Z"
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
      digest: 66328b287012e20de8bc6595096bbcb0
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
            digest: f43d43ad3505eac7
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
            digest: 4889ae30ea594211
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:40:00Z"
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
      lastChangeAt: "2027-01-04T11:36:10Z"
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
      watchedSince: "2027-01-04T11:36:10Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:41:14Z"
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
      - digest: d87dca2c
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
      - search-bd69bb9c6-ndqm9
      until: "2027-01-04T11:46:14Z"
    watch:
      source:
        address: http://127.0.0.1:34141
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:36:09Z"
    generation: 1
    name: deployment-web
    namespace: shop
    resourceVersion: "560"
    uid: 660ed69b-0895-4e16-a17b-5856f33affa4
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
    - at: "2027-01-04T11:36:10Z"
      cause: Recommendation
      endedAt: "2027-01-04T11:41:12Z"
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
      - web-7846877bb6-555pv
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2027-01-04T11:36:12Z"
      cause: RequestMoved
      endedAt: "2027-01-04T11:36:12Z"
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
        digest: d7e3a1ac52e572869f442218ec53b138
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
              digest: f43d43ad3505eac7
              latest:
                high: 250
                low: 250
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
              digest: 4889ae30ea594211
              latest:
                high: 524288000
                low: 524288000
              newest: "2027-01-04T11:35:00Z"
              oldest: "2026-12-28T11:40:00Z"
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
          query:
            address: http://127.0.0.1:34141
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2027-01-04T11:35:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-28T11:40:00Z"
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
      digest: 86b3b6f5d29236a64387891a40a82e3b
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
            digest: f43d43ad3505eac7
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
            digest: 4889ae30ea594211
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:35:00Z"
            oldest: "2026-12-28T11:40:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:35:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:40:00Z"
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
      lastChangeAt: "2027-01-04T11:36:10Z"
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
      watchedSince: "2027-01-04T11:36:10Z"
    sync:
      synced: true
    timeline:
      settings:
      - digest: d87dca2c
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
        address: http://127.0.0.1:34141
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2027-01-04T11:36:14Z"
    generation: 1
    name: deployment-worker
    namespace: shop
    resourceVersion: "675"
    uid: cff17bbe-076c-4ddf-a338-2123468bfa48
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
    - at: "2027-01-04T11:41:15Z"
      cause: OOMBump
      factors:
      - container: app
        input: Harm
        name: oomkill
        pod: worker-5fbcf7f8cd-6nvjz
      from:
        app:
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      podNames:
      - worker-5fbcf7f8cd-6nvjz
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
      digest: 28f17fa8688eb44b285397f978849caf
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
            digest: 461bf926e89251c3
            latest:
              high: 250
              low: 250
            newest: "2027-01-04T11:40:00Z"
            oldest: "2026-12-28T11:45:00Z"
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
            digest: 8d58a640b3a66e4c
            latest:
              high: 524288000
              low: 524288000
            newest: "2027-01-04T11:40:00Z"
            oldest: "2026-12-28T11:45:00Z"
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
        query:
          address: http://127.0.0.1:34141
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"worker-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2027-01-04T11:40:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"worker-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-28T11:45:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1229Mi
    state:
      kills:
      - at: "2027-01-04T11:36:15Z"
        container: app
      lastID: 1
      oomBumps:
      - change: 1
        container: app
        count: 1
        holdUntil: "2027-01-05T11:41:15Z"
        killedAt: "2027-01-04T11:36:15Z"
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
      watchedSince: "2027-01-04T11:41:14Z"
    sync:
      synced: true
    timeline:
      events:
      - at: "2027-01-04T11:36:15Z"
        factors:
        - container: app
          input: Harm
          name: oomkill
          pod: worker-5fbcf7f8cd-6nvjz
        id: 0
        part: 1
        podNames:
        - worker-5fbcf7f8cd-6nvjz
        pods: 1
        type: Kill
      - at: "2027-01-04T11:41:15Z"
        factors:
        - detail: The memory limit was raised while the container was down, so it
            may not have taken. It is confirmed once the container stays up.
          input: Verdict
          name: ResizeUnconfirmed
        id: 1
        part: 1
        podNames:
        - worker-5fbcf7f8cd-6nvjz
        pods: 1
        type: Hold
      settings:
      - digest: d87dca2c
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
      - worker-5fbcf7f8cd-6nvjz
kind: AttuneWorkloadList
metadata:
  continue: ""
  resourceVersion: "762"
