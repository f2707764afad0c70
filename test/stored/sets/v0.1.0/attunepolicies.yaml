apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2026-12-25T11:48:48Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: cart
    namespace: shop
    resourceVersion: "523"
    uid: fdf97352-1a39-44fd-a45d-e55cb2a3fac2
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:41547
    targetRef:
      kind: Deployment
      name: cart
    updateStrategy:
      canary:
        observationPeriod: 5m
        percentage: 50
      type: Canary
  status:
    canary:
      phase: CanaryInProgress
      workloads:
      - phase: CanaryInProgress
        pods:
        - cart-574c7f598b-hrrqs
        workload: cart
    conditions:
    - lastTransitionTime: "2026-12-25T11:48:51Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:54:04Z"
      message: The cooldown is running for cart
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2026-12-25T11:48:51Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2026-12-25T11:54:04Z"
      message: 'cart: The canary of change 1 has passed, and autoPromote is off; kubectl
        attune promote -n shop deployment/cart'
      observedGeneration: 1
      reason: AwaitingPromotion
      status: "True"
      type: ResizeBlocked
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2026-12-25T11:54:04Z"
    observedGeneration: 1
    recommendations:
    - containers:
      - confidence: "1"
        current:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
        dataPoints: 2016
        explanation:
          cpu:
            afterBounds: 300m
            afterBurst: 300m
            afterChangeFilter: 300m
            afterConfidence: 300m
            afterOverhead: 300m
            burstFactor: "1"
            confidenceFactor: "1"
            final: 300m
            rawPercentile: 250m
          memory:
            afterBounds: 650Mi
            afterBurst: 650Mi
            afterChangeFilter: 717Mi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            changeFilterApplied: MaxDecrease
            confidenceFactor: "1"
            final: 717Mi
            rawPercentile: 500Mi
        lastUpdated: "2026-12-25T11:45:00Z"
        name: app
        recommended:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        target:
          cpuRequest: 300m
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      kind: Deployment
      lastDataTime: "2026-12-25T11:45:00Z"
      workload: cart
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2026-12-25T11:48:51Z"
      to: 300m
      workload: cart
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2026-12-25T11:48:51Z"
      to: 717Mi
      workload: cart
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: 200m
      cpuRequestTotal: 800m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $7.41
      memoryRequestIncrease: "0"
      memoryRequestReduction: 441Mi
      memoryRequestTotal: 1741Mi
    type: Canary
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 1
      resized: 0
      withRecommendations: 1
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2026-12-25T11:48:48Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: catalog
    namespace: shop
    resourceVersion: "438"
    uid: eae46b97-5ac1-4389-9fd7-95aa8fd6ae36
  spec:
    cpu:
      estimator: Adaptive
    memory:
      estimator: Adaptive
    metricsSource:
      prometheus:
        address: http://127.0.0.1:41547
    targetRef:
      kind: Deployment
      name: catalog
    updateStrategy:
      export:
        configMap: true
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:48:51Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    lastReconcileTime: "2026-12-25T11:48:51Z"
    observedGeneration: 1
    recommendations:
    - containers:
      - confidence: "1"
        current:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
        dataPoints: 2016
        explanation:
          cpu:
            afterBounds: 267m
            afterChangeFilter: 267m
            afterConfidence: 267m
            confidenceFactor: "1"
            final: 267m
            finalAdjustment: 'adaptive: least price plus risk for the coming hours,
              at risk Low'
            rawPercentile: 267m
          memory:
            afterBounds: 593Mi
            afterChangeFilter: 593Mi
            afterConfidence: 593Mi
            confidenceFactor: "1"
            final: 593Mi
            finalAdjustment: 'adaptive: least price plus risk for the coming hours,
              at risk Low'
            rawPercentile: 593Mi
        lastUpdated: "2026-12-25T11:45:00Z"
        name: app
        recommended:
          cpuRequest: 267m
          memoryLimit: 1186Mi
          memoryRequest: 593Mi
        target:
          cpuRequest: 267m
          memoryLimit: 1186Mi
          memoryRequest: 593Mi
      kind: Deployment
      lastDataTime: "2026-12-25T11:45:00Z"
      workload: catalog
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: 233m
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $8.34
      memoryRequestIncrease: "0"
      memoryRequestReduction: 431Mi
      memoryRequestTotal: 1Gi
    type: Recommend
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 1
      resized: 0
      withRecommendations: 1
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2026-12-25T11:48:48Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: checkout
    namespace: shop
    resourceVersion: "563"
    uid: c3031436-9e52-46d3-bc25-eed88190b175
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:41547
    targetRef:
      kind: Deployment
      name: checkout
    updateStrategy:
      templatePersistence:
        enabled: true
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:48:52Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:54:08Z"
      message: A change is under way for checkout
      observedGeneration: 1
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2026-12-25T11:48:52Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2026-12-25T11:54:08Z"
      message: Watching the resized pods of checkout
      observedGeneration: 1
      reason: Observing
      status: "True"
      type: SafetyObservation
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2026-12-25T11:54:08Z"
    observedGeneration: 1
    recommendations:
    - containers:
      - confidence: "1"
        current:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        dataPoints: 2016
        explanation:
          cpu:
            afterBounds: 300m
            afterBurst: 300m
            afterChangeFilter: 300m
            afterConfidence: 300m
            afterOverhead: 300m
            burstFactor: "1"
            confidenceFactor: "1"
            final: 300m
            rawPercentile: 250m
          memory:
            afterBounds: 650Mi
            afterBurst: 650Mi
            afterChangeFilter: 717Mi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            changeFilterApplied: MinChange
            confidenceFactor: "1"
            final: 717Mi
            rawPercentile: 500Mi
        lastUpdated: "2026-12-25T11:45:00Z"
        name: app
        recommended:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        target:
          cpuRequest: 300m
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      kind: Deployment
      lastDataTime: "2026-12-25T11:45:00Z"
      workload: checkout
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2026-12-25T11:48:51Z"
      to: 300m
      workload: checkout
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2026-12-25T11:48:51Z"
      to: 717Mi
      workload: checkout
    - container: app
      from: 500m
      method: TemplatePersistence
      reason: Recommendation
      resource: cpu
      result: TemplatePatched
      timestamp: "2026-12-25T11:54:04Z"
      to: 300m
      workload: checkout
    - container: app
      from: 1Gi
      method: TemplatePersistence
      reason: Recommendation
      resource: memory
      result: TemplatePatched
      timestamp: "2026-12-25T11:54:04Z"
      to: 717Mi
      workload: checkout
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: "0"
      cpuRequestTotal: 300m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $0.00
      memoryRequestIncrease: "0"
      memoryRequestReduction: "0"
      memoryRequestTotal: 717Mi
    type: Auto
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 0
      resized: 1
      withRecommendations: 1
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2026-12-25T11:50:15Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: ledger
    namespace: shop
    resourceVersion: "678"
    uid: 0bce0955-6833-44a2-a79a-16445b3cef40
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:41547
    targetRef:
      kind: Deployment
      name: ledger
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:16Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:16Z"
      message: A change is under way for ledger
      observedGeneration: 1
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2026-12-25T11:55:16Z"
      message: A check or a revert is still open for pods of ledger
      observedGeneration: 1
      reason: Evaluating
      status: "True"
      type: SafetyObservation
    - lastTransitionTime: "2026-12-25T11:55:16Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 2
      consecutiveReverts: 1
      effectiveCooldown: 48h0m0s
    lastReconcileTime: "2026-12-25T11:55:17Z"
    observedGeneration: 1
    recommendations:
    - containers:
      - confidence: "1"
        current:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        dataPoints: 2016
        explanation:
          cpu:
            afterBounds: 300m
            afterBurst: 300m
            afterChangeFilter: 300m
            afterConfidence: 300m
            afterOverhead: 300m
            burstFactor: "1"
            confidenceFactor: "1"
            final: 300m
            rawPercentile: 250m
          memory:
            afterBounds: 650Mi
            afterBurst: 650Mi
            afterChangeFilter: 717Mi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            changeFilterApplied: MaxDecrease
            confidenceFactor: "1"
            final: 717Mi
            rawPercentile: 500Mi
        lastUpdated: "2026-12-25T11:55:00Z"
        name: app
        recommended:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        target:
          cpuRequest: 300m
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      kind: Deployment
      lastDataTime: "2026-12-25T11:55:00Z"
      workload: ledger
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: oomkill
      resource: cpu
      result: Reverted
      timestamp: "2026-12-25T11:55:16Z"
      to: 300m
      workload: ledger
    - container: app
      from: 1Gi
      method: InPlace
      reason: oomkill
      resource: memory
      result: Reverted
      timestamp: "2026-12-25T11:55:16Z"
      to: 717Mi
      workload: ledger
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: 200m
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $7.17
      memoryRequestIncrease: "0"
      memoryRequestReduction: 374Mi
      memoryRequestTotal: 1Gi
    type: Auto
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 0
      resized: 1
      withRecommendations: 1
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    annotations:
      promote.attune.io/deployment-mail: "1"
      undo.attune.io/deployment-mail: previous@2026-12-25T11:50:13Z
    creationTimestamp: "2026-12-25T11:48:48Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: mail
    namespace: shop
    resourceVersion: "596"
    uid: 72f0577d-c6e0-4f6e-afe2-2dbf7a48d9b8
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:41547
    targetRef:
      kind: Deployment
      name: mail
    updateStrategy:
      canary:
        observationPeriod: 5m
        percentage: 50
      type: Canary
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:48:51Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:14Z"
      message: The cooldown is running for mail
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2026-12-25T11:48:51Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2026-12-25T11:55:13Z"
      message: 'mail: The size is held since an undo; kubectl attune resume -n shop
        deployment/mail'
      observedGeneration: 1
      reason: UndoHeld
      status: "True"
      type: ResizeBlocked
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2026-12-25T11:55:14Z"
    observedGeneration: 1
    recommendations:
    - containers:
      - confidence: "1"
        current:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
        dataPoints: 2016
        explanation:
          cpu:
            afterBounds: 300m
            afterBurst: 300m
            afterChangeFilter: 300m
            afterConfidence: 300m
            afterOverhead: 300m
            burstFactor: "1"
            confidenceFactor: "1"
            final: 300m
            rawPercentile: 250m
          memory:
            afterBounds: 650Mi
            afterBurst: 650Mi
            afterChangeFilter: 717Mi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            changeFilterApplied: MaxDecrease
            confidenceFactor: "1"
            final: 717Mi
            rawPercentile: 500Mi
        lastUpdated: "2026-12-25T11:45:00Z"
        name: app
        recommended:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        target:
          cpuRequest: 300m
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      kind: Deployment
      lastDataTime: "2026-12-25T11:45:00Z"
      workload: mail
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2026-12-25T11:48:51Z"
      to: 300m
      workload: mail
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2026-12-25T11:48:51Z"
      to: 717Mi
      workload: mail
    - container: app
      from: 300m
      method: InPlace
      reason: Undo
      resource: cpu
      result: Success
      timestamp: "2026-12-25T11:55:13Z"
      to: 500m
      workload: mail
    - container: app
      from: 717Mi
      method: InPlace
      reason: Undo
      resource: memory
      result: Success
      timestamp: "2026-12-25T11:55:13Z"
      to: 1Gi
      workload: mail
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: 200m
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $7.17
      memoryRequestIncrease: "0"
      memoryRequestReduction: 374Mi
      memoryRequestTotal: 1Gi
    type: Canary
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 1
      resized: 0
      withRecommendations: 1
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    annotations:
      resume.attune.io/deployment-queue: "2026-12-25T11:50:18Z"
    creationTimestamp: "2026-12-25T11:50:16Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: queue
    namespace: shop
    resourceVersion: "711"
    uid: bdac60a4-452e-45f1-bb36-a90fd7c1f135
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:41547
    targetRef:
      kind: Deployment
      name: queue
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:17Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:18Z"
      message: The cooldown is running for queue
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2026-12-25T11:55:17Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 2
      consecutiveReverts: 1
      effectiveCooldown: 48h0m0s
    lastReconcileTime: "2026-12-25T11:55:18Z"
    observedGeneration: 1
    recommendations:
    - containers:
      - confidence: "1"
        current:
          cpuRequest: 500m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
        dataPoints: 2016
        explanation:
          cpu:
            afterBounds: 300m
            afterBurst: 300m
            afterChangeFilter: 300m
            afterConfidence: 300m
            afterOverhead: 300m
            burstFactor: "1"
            confidenceFactor: "1"
            final: 300m
            rawPercentile: 250m
          memory:
            afterBounds: 650Mi
            afterBurst: 650Mi
            afterChangeFilter: 717Mi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            changeFilterApplied: MaxDecrease
            confidenceFactor: "1"
            final: 717Mi
            rawPercentile: 500Mi
        lastUpdated: "2026-12-25T11:55:00Z"
        name: app
        recommended:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        target:
          cpuRequest: 300m
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      kind: Deployment
      lastDataTime: "2026-12-25T11:55:00Z"
      workload: queue
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: oomkill
      resource: cpu
      result: Reverted
      timestamp: "2026-12-25T11:55:17Z"
      to: 300m
      workload: queue
    - container: app
      from: 1Gi
      method: InPlace
      reason: oomkill
      resource: memory
      result: Reverted
      timestamp: "2026-12-25T11:55:17Z"
      to: 717Mi
      workload: queue
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: 200m
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $7.17
      memoryRequestIncrease: "0"
      memoryRequestReduction: 374Mi
      memoryRequestTotal: 1Gi
    type: Auto
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 1
      resized: 0
      withRecommendations: 1
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2026-12-25T11:48:48Z"
    finalizers:
    - attune.io/cleanup
    generation: 2
    name: search
    namespace: shop
    resourceVersion: "619"
    uid: 5d662136-1d15-4d3d-b512-9c7c3d0bf354
  spec:
    cpu:
      startupBoost:
        duration: 30m
        multiplier: "2"
    metricsSource:
      prometheus:
        address: http://127.0.0.1:41547
    targetRef:
      kind: Deployment
      name: search
    updateStrategy:
      initialSizing: true
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:48:53Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 2
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:14Z"
      message: A change is under way for search
      observedGeneration: 2
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2026-12-25T11:48:53Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 2
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2026-12-25T11:55:14Z"
      message: Watching the resized pods of search
      observedGeneration: 2
      reason: Observing
      status: "True"
      type: SafetyObservation
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2026-12-25T11:55:14Z"
    observedGeneration: 2
    recommendations:
    - containers:
      - confidence: "1"
        current:
          cpuRequest: 600m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        dataPoints: 2016
        explanation:
          cpu:
            afterBounds: 300m
            afterBurst: 300m
            afterChangeFilter: 300m
            afterConfidence: 300m
            afterOverhead: 300m
            burstFactor: "1"
            confidenceFactor: "1"
            final: 300m
            rawPercentile: 250m
          memory:
            afterBounds: 650Mi
            afterBurst: 650Mi
            afterChangeFilter: 717Mi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            changeFilterApplied: MinChange
            confidenceFactor: "1"
            final: 717Mi
            rawPercentile: 500Mi
        lastUpdated: "2026-12-25T11:45:00Z"
        name: app
        recommended:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        target:
          cpuRequest: 300m
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      kind: Deployment
      lastDataTime: "2026-12-25T11:45:00Z"
      workload: search
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2026-12-25T11:48:51Z"
      to: 300m
      workload: search
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2026-12-25T11:48:51Z"
      to: 717Mi
      workload: search
    - container: app
      from: 300m
      method: InPlace
      reason: StartupBoost
      resource: cpu
      result: Success
      timestamp: "2026-12-25T11:55:14Z"
      to: 600m
      workload: search
    - container: app
      from: 500m
      method: Admission
      reason: InitialSizing
      resource: cpu
      result: Success
      timestamp: "2026-12-25T11:55:14Z"
      to: 300m
      workload: search
    - container: app
      from: 1Gi
      method: Admission
      reason: InitialSizing
      resource: memory
      result: Success
      timestamp: "2026-12-25T11:55:14Z"
      to: 717Mi
      workload: search
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: "0"
      cpuRequestTotal: 300m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $0.00
      memoryRequestIncrease: "0"
      memoryRequestReduction: "0"
      memoryRequestTotal: 717Mi
    type: Auto
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 0
      resized: 1
      withRecommendations: 1
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2026-12-25T11:48:48Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: web
    namespace: shop
    resourceVersion: "533"
    uid: 4961f667-0bbb-4d98-b946-d67843b5d7d0
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:41547
    targetRef:
      kind: Deployment
      name: web
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:48:55Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:54:05Z"
      message: The cooldown is running for web
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2026-12-25T11:48:55Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2026-12-25T11:54:05Z"
    observedGeneration: 1
    recommendations:
    - containers:
      - confidence: "1"
        current:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        dataPoints: 2016
        explanation:
          cpu:
            afterBounds: 300m
            afterBurst: 300m
            afterChangeFilter: 300m
            afterConfidence: 300m
            afterOverhead: 300m
            burstFactor: "1"
            confidenceFactor: "1"
            final: 300m
            rawPercentile: 250m
          memory:
            afterBounds: 650Mi
            afterBurst: 650Mi
            afterChangeFilter: 717Mi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            changeFilterApplied: MinChange
            confidenceFactor: "1"
            final: 717Mi
            rawPercentile: 500Mi
        lastUpdated: "2026-12-25T11:45:00Z"
        name: app
        recommended:
          cpuRequest: 300m
          memoryLimit: 1434Mi
          memoryRequest: 717Mi
        target:
          cpuRequest: 300m
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      kind: Deployment
      lastDataTime: "2026-12-25T11:45:00Z"
      workload: web
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2026-12-25T11:48:54Z"
      to: 300m
      workload: web
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2026-12-25T11:48:54Z"
      to: 717Mi
      workload: web
    - method: HPATarget
      reason: 'HPA web: 60% to 100%'
      resource: cpu
      result: Success
      timestamp: "2026-12-25T11:48:57Z"
      workload: web
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: "0"
      cpuRequestTotal: 300m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $0.00
      memoryRequestIncrease: "0"
      memoryRequestReduction: "0"
      memoryRequestTotal: 717Mi
    type: Auto
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 0
      resized: 0
      withRecommendations: 1
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2026-12-25T11:50:14Z"
    finalizers:
    - attune.io/cleanup
    generation: 1
    name: worker
    namespace: shop
    resourceVersion: "646"
    uid: ef4efbdd-2fff-46e8-9b91-5a96ce59e425
  spec:
    cpu:
      allowDecrease: false
    memory:
      allowDecrease: false
      oomBump: {}
    metricsSource:
      prometheus:
        address: http://127.0.0.1:41547
    targetRef:
      kind: Deployment
      name: worker
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:55:15Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:55:15Z"
      message: No change is under way
      observedGeneration: 1
      reason: Idle
      status: "False"
      type: Resizing
    - lastTransitionTime: "2026-12-25T11:55:15Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2026-12-25T11:55:15Z"
    observedGeneration: 1
    recommendations:
    - containers:
      - confidence: "1"
        current:
          cpuRequest: 500m
          memoryLimit: 2458Mi
          memoryRequest: 1229Mi
        dataPoints: 2016
        explanation:
          cpu:
            afterBounds: 300m
            afterBurst: 300m
            afterChangeFilter: 500m
            afterConfidence: 300m
            afterOverhead: 300m
            burstFactor: "1"
            changeFilterApplied: NoDecrease
            confidenceFactor: "1"
            final: 500m
            finalAdjustment: allowDecrease=false keeps 500m
            rawPercentile: 250m
          memory:
            afterBounds: 1229Mi
            afterBurst: 650Mi
            afterChangeFilter: 1229Mi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            confidenceFactor: "1"
            final: 1229Mi
            finalAdjustment: 'oomBump: raised to the OOM floor'
            rawPercentile: 500Mi
        lastUpdated: "2026-12-25T11:55:00Z"
        name: app
        recommended:
          cpuRequest: 500m
          memoryLimit: 2458Mi
          memoryRequest: 1229Mi
        target:
          cpuRequest: 300m
          memoryLimit: 2458Mi
          memoryRequest: 1229Mi
      kind: Deployment
      lastDataTime: "2026-12-25T11:55:00Z"
      workload: worker
    resizeHistory:
    - container: app
      from: 1Gi
      method: InPlace
      reason: OOMBump
      resource: memory
      result: Success
      timestamp: "2026-12-25T11:55:15Z"
      to: 1229Mi
      workload: worker
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: "0"
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $0.00
      memoryRequestIncrease: "0"
      memoryRequestReduction: "0"
      memoryRequestTotal: 1229Mi
    type: Auto
    workloads:
      dataPointsCollected: 2016
      dataPointsRequired: 48
      deferred: 0
      discovered: 1
      infeasible: 0
      pending: 0
      resized: 0
      withRecommendations: 1
kind: AttunePolicyList
metadata:
  continue: ""
  resourceVersion: "713"
