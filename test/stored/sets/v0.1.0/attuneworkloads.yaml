apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2026-12-25T11:48:49Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: deployment-cart
    namespace: shop
    resourceVersion: "511"
    uid: 12955166-c5c1-466a-af80-726e67ff5d79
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
    - at: "2026-12-25T11:48:51Z"
      cause: Recommendation
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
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
      receipt:
        algorithm: 1
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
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
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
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
        digest: 45f748e92e26c29da5c54524e091a5b3
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              digest: e05b8b4f338d754f
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 250
              points: 2016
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
              digest: a9ce3cb850999334
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 524288000
              points: 2016
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          query:
            address: http://127.0.0.1:41547
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2026-12-25T11:45:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-18T11:50:00Z"
            stepSeconds: 300
    pods:
      pending: 1
      total: 2
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 1
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 300
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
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
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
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
      digest: 45f748e92e26c29da5c54524e091a5b3
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            digest: e05b8b4f338d754f
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 250
            points: 2016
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
            digest: a9ce3cb850999334
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 524288000
            points: 2016
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        query:
          address: http://127.0.0.1:41547
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2026-12-25T11:45:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"cart-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-18T11:50:00Z"
          stepSeconds: 300
    savings:
      cpuReduction: 200m
      cpuTotal: 800m
      memoryReduction: 441Mi
      memoryTotal: 1741Mi
      monthlySavingsMicros: 7411923
    state:
      lastChangeAt: "2026-12-25T11:48:51Z"
      lastID: 1
      open:
        applied: 1
        canary:
          pods:
          - cart-574c7f598b-hrrqs
          policyGeneration: 1
          startedAt: "2026-12-25T11:48:59Z"
        cause: Recommendation
        from:
          app:
            cpuRequest: 500m
            memoryLimit: 2Gi
            memoryRequest: 1Gi
        id: 1
        openedAt: "2026-12-25T11:48:51Z"
        passed: 1
        to:
          app:
            cpuRequest: 300m
            memoryLimit: 1434Mi
            memoryRequest: 717Mi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
    sync:
      synced: true
    verdicts:
    - effect: Block
      fix: kubectl attune promote -n shop deployment/cart
      message: The canary of change 1 has passed, and autoPromote is off.
      reason: AwaitingPromotion
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2026-12-25T11:48:49Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: deployment-catalog
    namespace: shop
    resourceVersion: "427"
    uid: 30d9a2b7-4611-4258-ac66-f39b033d8d71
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
        cpuRequest: 267m
        memoryLimit: 1186Mi
        memoryRequest: 593Mi
      suggested:
        cpuRequest: 267m
        memoryLimit: 1186Mi
        memoryRequest: 593Mi
      target:
        cpuRequest: 267m
        memoryLimit: 1186Mi
        memoryRequest: 593Mi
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
      algorithm: 1
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 267
          parameters:
            allowDecrease: true
            maxAllowed: 8000
            maxDecrease: 0
            maxIncrease: 0
            minAllowed: 1
            minimumDataPoints: 48
            percentile: 0
            risk: Low
          steps:
          - after: 267
            before: 0
            name: adaptive
            note: least price plus risk for the coming hours, at risk Low
          - after: 267
            before: 267
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 267
            before: 267
            name: bounds
            note: within bounds
          - after: 267
            before: 267
            name: changeFilter
            note: one step from 500m
          target: 267
          uncapped: 267
        memory:
          baseline: 1073741824
          confidence: 999503
          next: 621805568
          parameters:
            allowDecrease: true
            maxDecrease: 0
            maxIncrease: 0
            minAllowed: 67108864
            minimumDataPoints: 48
            percentile: 0
            risk: Low
          steps:
          - after: 621805568
            before: 0
            name: adaptive
            note: least price plus risk for the coming hours, at risk Low
          - after: 621805568
            before: 621805568
            factor: 1000000
            name: confidence
            note: full confidence
          - after: 621805568
            before: 621805568
            name: bounds
            note: within bounds
          - after: 621805568
            before: 621805568
            name: changeFilter
            note: one step from 1Gi
          target: 621805568
          uncapped: 621805568
        name: app
      digest: 63649de87d47df5651f74df83b9abc5b
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            digest: e05b8b4f338d754f
            forecasts:
            - lowest: 156
              risk: Low
              tail: 4834
              usual: 151
              weights:
              - 152096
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
              - 847905
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 250
            points: 2016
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
            digest: a9ce3cb850999334
            forecasts:
            - lowest: 211
              risk: Low
              tail: 62500
              usual: 536870912
              weights:
              - 1000000
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 524288000
            points: 2016
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        query:
          address: http://127.0.0.1:41547
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"catalog-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2026-12-25T11:45:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"catalog-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-18T11:50:00Z"
          stepSeconds: 300
    savings:
      cpuReduction: 233m
      cpuTotal: 500m
      memoryReduction: 431Mi
      memoryTotal: 1Gi
      monthlySavingsMicros: 8339879
    state:
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
    verdicts:
    - effect: Block
      fix: kubectl -n shop patch attunepolicy catalog --type merge -p '{"spec":{"updateStrategy":{"type":"Auto"}}}'
      message: updateStrategy.type is Recommend, which resizes nothing
      object: AttunePolicy/catalog
      reason: ModeDoesNotResize
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2026-12-25T11:48:49Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: deployment-checkout
    namespace: shop
    resourceVersion: "559"
    uid: d77143b9-9852-4067-bfa1-a50a7b5c7884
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
    - at: "2026-12-25T11:48:51Z"
      cause: Recommendation
      endedAt: "2026-12-25T11:54:03Z"
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2026-12-25T11:54:04Z"
      cause: Recommendation
      endedAt: "2026-12-25T11:54:04Z"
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
      receipt:
        algorithm: 1
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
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
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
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
        digest: dc23abfc9c298ed4aac5e19da0ae048b
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              digest: e05b8b4f338d754f
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 250
              points: 2016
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
              digest: a9ce3cb850999334
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 524288000
              points: 2016
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          query:
            address: http://127.0.0.1:41547
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2026-12-25T11:45:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-18T11:50:00Z"
            stepSeconds: 300
    pods:
      observing: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 1
      containers:
      - cpu:
          baseline: 300
          confidence: 999503
          next: 300
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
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
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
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
      digest: acfe2f86490b334644333cd7f323b399
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            digest: e05b8b4f338d754f
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 250
            points: 2016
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
            digest: a9ce3cb850999334
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 524288000
            points: 2016
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        query:
          address: http://127.0.0.1:41547
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2026-12-25T11:45:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"checkout-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-18T11:50:00Z"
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
      lastChangeAt: "2026-12-25T11:54:04Z"
      lastID: 2
      outcomes:
      - result: Success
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
    sync:
      synced: true
    verdicts:
    - effect: Wait
      message: The new size is under observation.
      pods: 1
      reason: Observing
      samplePods:
      - checkout-99879d69f-f9cs5
      until: "2026-12-25T11:59:07Z"
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2026-12-25T11:50:15Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: deployment-ledger
    namespace: shop
    resourceVersion: "675"
    uid: 1ca85b63-3be6-4f17-af07-a467ee4833a8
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
    - at: "2026-12-25T11:55:16Z"
      cause: Recommendation
      endedAt: "2026-12-25T11:55:16Z"
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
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
      receipt:
        algorithm: 1
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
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
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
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
        digest: e40bc482e12626ea8e8c70c1060ea019
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              digest: 2648c67b0f7986da
              newest: "2026-12-25T11:55:00Z"
              oldest: "2026-12-18T12:00:00Z"
              peak: 250
              points: 2016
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
              digest: f53e3ed6f09e8a34
              newest: "2026-12-25T11:55:00Z"
              oldest: "2026-12-18T12:00:00Z"
              peak: 524288000
              points: 2016
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          query:
            address: http://127.0.0.1:41547
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2026-12-25T11:55:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-18T12:00:00Z"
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
      algorithm: 1
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 300
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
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
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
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
      digest: e40bc482e12626ea8e8c70c1060ea019
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            digest: 2648c67b0f7986da
            newest: "2026-12-25T11:55:00Z"
            oldest: "2026-12-18T12:00:00Z"
            peak: 250
            points: 2016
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
            digest: f53e3ed6f09e8a34
            newest: "2026-12-25T11:55:00Z"
            oldest: "2026-12-18T12:00:00Z"
            peak: 524288000
            points: 2016
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        query:
          address: http://127.0.0.1:41547
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2026-12-25T11:55:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"ledger-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-18T12:00:00Z"
          stepSeconds: 300
    savings:
      cpuReduction: 200m
      cpuTotal: 500m
      memoryReduction: 374Mi
      memoryTotal: 1Gi
      monthlySavingsMicros: 7173105
    state:
      consecutiveReverts: 1
      lastChangeAt: "2026-12-25T11:55:16Z"
      lastID: 1
      outcomes:
      - harm: oomkill
        result: Reverted
      rejections:
      - at: "2026-12-25T11:55:16Z"
        container: app
        count: 1
        harm: oomkill
        policyGeneration: 1
        request: 751828992
        resource: memory
      revert:
        at: "2026-12-25T11:55:16Z"
        change: 1
        harm: oomkill
        open: 1
        pod: ledger-7bf9c76f5f-5dlk7
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
    sync:
      synced: true
    verdicts:
    - effect: Wait
      message: the cooldown of 2d since the last change is not over; it is 2 times
        as long after a revert
      object: AttunePolicy/ledger
      reason: CooldownActive
      until: "2026-12-27T11:55:16Z"
    - effect: Wait
      message: The last change is being reverted.
      reason: Reverted
    - effect: Wait
      message: The pod's earlier change ends first.
      pods: 1
      reason: EarlierChange
      samplePods:
      - ledger-7bf9c76f5f-5dlk7
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2026-12-25T11:48:49Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: deployment-mail
    namespace: shop
    resourceVersion: "591"
    uid: 513824e2-2dbe-4b95-8a62-d93448d10560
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
    - at: "2026-12-25T11:48:51Z"
      cause: Recommendation
      endedAt: "2026-12-25T11:55:13Z"
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2026-12-25T11:55:13Z"
      cause: Undo
      endedAt: "2026-12-25T11:55:13Z"
      from:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
      id: 2
      method: InPlace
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
      receipt:
        algorithm: 1
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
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
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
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
        digest: 944e97c6e7cf8f5538070424c19b0ed9
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              digest: e05b8b4f338d754f
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 250
              points: 2016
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
              digest: a9ce3cb850999334
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 524288000
              points: 2016
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          query:
            address: http://127.0.0.1:41547
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2026-12-25T11:45:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-18T11:50:00Z"
            stepSeconds: 300
    pods:
      pending: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 1
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 300
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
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
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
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
      digest: 944e97c6e7cf8f5538070424c19b0ed9
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            digest: e05b8b4f338d754f
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 250
            points: 2016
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
            digest: a9ce3cb850999334
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 524288000
            points: 2016
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        query:
          address: http://127.0.0.1:41547
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2026-12-25T11:45:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"mail-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-18T11:50:00Z"
          stepSeconds: 300
    savings:
      cpuReduction: 200m
      cpuTotal: 500m
      memoryReduction: 374Mi
      memoryTotal: 1Gi
      monthlySavingsMicros: 7173105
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
      lastChangeAt: "2026-12-25T11:48:51Z"
      lastID: 2
      outcomes:
      - result: Success
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      undo: previous@2026-12-25T11:50:13Z
    sync:
      synced: true
    verdicts:
    - effect: Block
      fix: kubectl attune resume -n shop deployment/mail
      message: The size is held since an undo.
      reason: UndoHeld
    - effect: Wait
      message: the cooldown of 1d since the last change is not over
      object: AttunePolicy/mail
      reason: CooldownActive
      until: "2026-12-26T11:48:51Z"
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2026-12-25T11:50:16Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: deployment-queue
    namespace: shop
    resourceVersion: "710"
    uid: 1155d97b-3fdf-4c2e-93e7-2f52598bc021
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
    - at: "2026-12-25T11:55:17Z"
      cause: Recommendation
      endedAt: "2026-12-25T11:55:17Z"
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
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
      receipt:
        algorithm: 1
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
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
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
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
        digest: fbf4343f24d651c24720b0d97df470d8
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              digest: 2648c67b0f7986da
              newest: "2026-12-25T11:55:00Z"
              oldest: "2026-12-18T12:00:00Z"
              peak: 250
              points: 2016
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
              digest: f53e3ed6f09e8a34
              newest: "2026-12-25T11:55:00Z"
              oldest: "2026-12-18T12:00:00Z"
              peak: 524288000
              points: 2016
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          query:
            address: http://127.0.0.1:41547
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2026-12-25T11:55:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-18T12:00:00Z"
            stepSeconds: 300
    pods:
      pending: 1
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 1
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 300
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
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
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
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
      digest: fbf4343f24d651c24720b0d97df470d8
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            digest: 2648c67b0f7986da
            newest: "2026-12-25T11:55:00Z"
            oldest: "2026-12-18T12:00:00Z"
            peak: 250
            points: 2016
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
            digest: f53e3ed6f09e8a34
            newest: "2026-12-25T11:55:00Z"
            oldest: "2026-12-18T12:00:00Z"
            peak: 524288000
            points: 2016
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        query:
          address: http://127.0.0.1:41547
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2026-12-25T11:55:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"queue-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-18T12:00:00Z"
          stepSeconds: 300
    savings:
      cpuReduction: 200m
      cpuTotal: 500m
      memoryReduction: 374Mi
      memoryTotal: 1Gi
      monthlySavingsMicros: 7173105
    state:
      consecutiveReverts: 1
      lastChangeAt: "2026-12-25T11:55:17Z"
      lastID: 1
      outcomes:
      - harm: oomkill
        result: Reverted
      resumed: "2026-12-25T11:50:18Z"
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
    sync:
      synced: true
    verdicts:
    - effect: Wait
      message: the cooldown of 2d since the last change is not over; it is 2 times
        as long after a revert
      object: AttunePolicy/queue
      reason: CooldownActive
      until: "2026-12-27T11:55:17Z"
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2026-12-25T11:48:50Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: deployment-search
    namespace: shop
    resourceVersion: "615"
    uid: 8efad813-24a5-4ec2-bdf0-da4bdb952e06
  spec:
    kind: Deployment
    name: search
    policy: search
  status:
    activity: Observing
    containers:
    - current:
        cpuRequest: 600m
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
    - at: "2026-12-25T11:48:51Z"
      cause: Recommendation
      endedAt: "2026-12-25T11:54:03Z"
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2026-12-25T11:55:14Z"
      cause: InitialSizing
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: Admission
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2026-12-25T11:55:14Z"
      cause: StartupBoost
      from:
        app:
          cpuRequest: 300m
      id: 0
      method: InPlace
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 600m
    measurement:
      state: Fresh
    mode: Auto
    observedGeneration: 1
    pastReceipts:
    - change: 1
      receipt:
        algorithm: 1
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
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
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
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
        digest: 25a5d3afdafcd981b45604eae2a0876d
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              digest: e05b8b4f338d754f
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 250
              points: 2016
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
              digest: a9ce3cb850999334
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 524288000
              points: 2016
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          query:
            address: http://127.0.0.1:41547
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2026-12-25T11:45:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-18T11:50:00Z"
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
      algorithm: 1
      containers:
      - cpu:
          baseline: 300
          confidence: 999503
          next: 300
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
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
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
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
      digest: 33a8e8e0f72b64d6b0dc80670aeecfc2
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            digest: e05b8b4f338d754f
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 250
            points: 2016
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
            digest: a9ce3cb850999334
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 524288000
            points: 2016
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        query:
          address: http://127.0.0.1:41547
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2026-12-25T11:45:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"search-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-18T11:50:00Z"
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
      lastChangeAt: "2026-12-25T11:48:51Z"
      lastID: 1
      outcomes:
      - result: Success
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
    sync:
      synced: true
    verdicts:
    - effect: Wait
      message: The new size is under observation.
      pods: 1
      reason: Observing
      samplePods:
      - search-bd69bb9c6-dt5j9
      until: "2026-12-25T12:00:14Z"
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2026-12-25T11:48:50Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: deployment-web
    namespace: shop
    resourceVersion: "527"
    uid: c13ddecc-fdb3-48b1-8097-2f461c0756c1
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
    - at: "2026-12-25T11:48:54Z"
      cause: Recommendation
      endedAt: "2026-12-25T11:54:04Z"
      from:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
      pods: 1
      result: Success
      to:
        app:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
    - at: "2026-12-25T11:48:57Z"
      cause: RequestMoved
      endedAt: "2026-12-25T11:48:57Z"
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
      receipt:
        algorithm: 1
        containers:
        - cpu:
            baseline: 500
            confidence: 999503
            next: 300
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxAllowed: 8000
              maxDecrease: 500000
              maxIncrease: 500000
              minAllowed: 1
              minimumDataPoints: 48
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
            parameters:
              allowDecrease: true
              burstSensitivity: 100000
              maxDecrease: 300000
              maxIncrease: 300000
              minAllowed: 67108864
              minimumDataPoints: 48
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
        digest: 3c9b4b0920a685a0e497e457bf6e2ae0
        evidence:
          containers:
          - cpu:
              busiestHour:
                p50: 250
                p90: 250
                p95: 250
                p99: 250
              digest: e05b8b4f338d754f
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 250
              points: 2016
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
              digest: a9ce3cb850999334
              newest: "2026-12-25T11:45:00Z"
              oldest: "2026-12-18T11:50:00Z"
              peak: 524288000
              points: 2016
              window:
                p50: 524288000
                p90: 524288000
                p95: 524288000
                p99: 524288000
            name: app
          query:
            address: http://127.0.0.1:41547
            backend: prometheus
            cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            end: "2026-12-25T11:45:00Z"
            memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
            start: "2026-12-18T11:50:00Z"
            stepSeconds: 300
    pods:
      total: 1
    policyGeneration: 1
    progress:
      collected: 2016
      required: 48
    receipt:
      algorithm: 1
      containers:
      - cpu:
          baseline: 300
          confidence: 999503
          next: 300
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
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
          parameters:
            allowDecrease: true
            burstSensitivity: 100000
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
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
      digest: df3dcfc80971a7d5c6d14c210a1a7826
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            digest: e05b8b4f338d754f
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 250
            points: 2016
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
            digest: a9ce3cb850999334
            newest: "2026-12-25T11:45:00Z"
            oldest: "2026-12-18T11:50:00Z"
            peak: 524288000
            points: 2016
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        query:
          address: http://127.0.0.1:41547
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2026-12-25T11:45:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"web-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-18T11:50:00Z"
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
      lastChangeAt: "2026-12-25T11:48:54Z"
      lastID: 2
      outcomes:
      - result: Success
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
    sync:
      synced: true
- apiVersion: attune.io/v1alpha1
  kind: AttuneWorkload
  metadata:
    creationTimestamp: "2026-12-25T11:50:14Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: deployment-worker
    namespace: shop
    resourceVersion: "644"
    uid: e49077f4-e964-4676-885d-4517b36ce1a4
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
    - at: "2026-12-25T11:55:15Z"
      cause: OOMBump
      endedAt: "2026-12-25T11:55:15Z"
      from:
        app:
          memoryLimit: 2Gi
          memoryRequest: 1Gi
      id: 1
      method: InPlace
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
      algorithm: 1
      containers:
      - cpu:
          baseline: 500
          confidence: 999503
          next: 500
          parameters:
            allowDecrease: false
            burstSensitivity: 100000
            maxAllowed: 8000
            maxDecrease: 500000
            maxIncrease: 500000
            minAllowed: 1
            minimumDataPoints: 48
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
          next: 1288699904
          oomFloor: 1288699904
          parameters:
            allowDecrease: false
            burstSensitivity: 100000
            maxDecrease: 300000
            maxIncrease: 300000
            minAllowed: 67108864
            minimumDataPoints: 48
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
      digest: 45e611f65ec244894594c44d81ce348f
      evidence:
        containers:
        - cpu:
            busiestHour:
              p50: 250
              p90: 250
              p95: 250
              p99: 250
            digest: 2648c67b0f7986da
            newest: "2026-12-25T11:55:00Z"
            oldest: "2026-12-18T12:00:00Z"
            peak: 250
            points: 2016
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
            digest: f53e3ed6f09e8a34
            newest: "2026-12-25T11:55:00Z"
            oldest: "2026-12-18T12:00:00Z"
            peak: 524288000
            points: 2016
            window:
              p50: 524288000
              p90: 524288000
              p95: 524288000
              p99: 524288000
          name: app
        query:
          address: http://127.0.0.1:41547
          backend: prometheus
          cpu: max by (container) (rate(container_cpu_usage_seconds_total{namespace="shop",pod=~"worker-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          end: "2026-12-25T11:55:00Z"
          memory: max by (container) (max_over_time(container_memory_working_set_bytes{namespace="shop",pod=~"worker-[4-9bcdf]{6,10}-[24-9bcdfghj-np-tvwxz]{5}",container!="",container!="POD"}[5m]))
          start: "2026-12-18T12:00:00Z"
          stepSeconds: 300
    savings:
      cpuTotal: 500m
      memoryTotal: 1229Mi
    state:
      lastID: 1
      oomBumps:
      - change: 1
        container: app
        count: 1
        holdUntil: "2026-12-26T11:55:15Z"
        killedAt: "2026-12-25T11:50:15Z"
        limit: 2458Mi
        origin: 1Gi
        request: 1229Mi
      template:
        app:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
    sync:
      synced: true
kind: AttuneWorkloadList
metadata:
  continue: ""
  resourceVersion: "713"
