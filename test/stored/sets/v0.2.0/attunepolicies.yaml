apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2027-01-04T13:30:19Z"
    generation: 1
    name: cart
    namespace: shop
    resourceVersion: "605"
    uid: dd41774a-1cb2-43ff-8388-a15e09aa99c8
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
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
        - cart-574c7f598b-gh6qh
        workload: cart
    conditions:
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T13:35:24Z"
      message: The cooldown is running for cart
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2027-01-04T13:35:24Z"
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
    lastReconcileTime: "2027-01-04T13:35:24Z"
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
        lastUpdated: "2027-01-04T13:30:00Z"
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
      lastDataTime: "2027-01-04T13:30:00Z"
      workload: cart
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
      to: 300m
      workload: cart
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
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
    creationTimestamp: "2027-01-04T13:30:19Z"
    generation: 1
    name: catalog
    namespace: shop
    resourceVersion: "525"
    uid: fdca4174-c4dc-48c8-a01d-40f7edae2a1e
  spec:
    cpu:
      estimator: Adaptive
    memory:
      estimator: Adaptive
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
    targetRef:
      kind: Deployment
      name: catalog
    updateStrategy:
      export:
        configMap: true
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    lastReconcileTime: "2027-01-04T13:30:22Z"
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
            afterBounds: 260m
            afterChangeFilter: 260m
            afterConfidence: 260m
            confidenceFactor: "1"
            final: 260m
            finalAdjustment: 'adaptive: least price plus risk for the coming hours,
              at risk Low'
            rawPercentile: 260m
          memory:
            afterBounds: 559Mi
            afterChangeFilter: 559Mi
            afterConfidence: 559Mi
            confidenceFactor: "1"
            final: 559Mi
            finalAdjustment: 'adaptive: least price plus risk for the coming hours,
              at risk Low'
            rawPercentile: 559Mi
        lastUpdated: "2027-01-04T13:30:00Z"
        name: app
        recommended:
          cpuRequest: 260m
          memoryLimit: 1118Mi
          memoryRequest: 559Mi
        target:
          cpuRequest: 260m
          memoryLimit: 1118Mi
          memoryRequest: 559Mi
      kind: Deployment
      lastDataTime: "2027-01-04T13:30:00Z"
      workload: catalog
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: 200m
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $7.17
      memoryRequestIncrease: "0"
      memoryRequestReduction: 374Mi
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
    creationTimestamp: "2027-01-04T13:30:19Z"
    generation: 1
    name: checkout
    namespace: shop
    resourceVersion: "607"
    uid: eccd6f79-e89c-4b19-9699-98edb36c0627
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
    targetRef:
      kind: Deployment
      name: checkout
    updateStrategy:
      templatePersistence:
        enabled: true
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: A change is under way for checkout
      observedGeneration: 1
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Watching the resized pods of checkout
      observedGeneration: 1
      reason: Observing
      status: "True"
      type: SafetyObservation
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2027-01-04T13:35:24Z"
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
        lastUpdated: "2027-01-04T13:30:00Z"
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
      lastDataTime: "2027-01-04T13:30:00Z"
      workload: checkout
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
      to: 300m
      workload: checkout
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
      to: 717Mi
      workload: checkout
    - container: app
      from: 500m
      method: TemplatePersistence
      reason: Recommendation
      resource: cpu
      result: TemplatePatched
      timestamp: "2027-01-04T13:35:24Z"
      to: 300m
      workload: checkout
    - container: app
      from: 1Gi
      method: TemplatePersistence
      reason: Recommendation
      resource: memory
      result: TemplatePatched
      timestamp: "2027-01-04T13:35:24Z"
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
    creationTimestamp: "2027-01-04T13:30:27Z"
    generation: 1
    name: ledger
    namespace: shop
    resourceVersion: "722"
    uid: 66ecf2c2-300d-43ad-b94e-3f1e0e0f2748
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
    targetRef:
      kind: Deployment
      name: ledger
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T13:35:28Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T13:35:28Z"
      message: A change is under way for ledger
      observedGeneration: 1
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2027-01-04T13:35:28Z"
      message: A check or a revert is still open for pods of ledger
      observedGeneration: 1
      reason: Evaluating
      status: "True"
      type: SafetyObservation
    - lastTransitionTime: "2027-01-04T13:35:28Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 2
      consecutiveReverts: 1
      effectiveCooldown: 48h0m0s
    lastReconcileTime: "2027-01-04T13:35:28Z"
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
            afterChangeFilter: 1Gi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            changeFilterApplied: Hold
            confidenceFactor: "1"
            final: 1Gi
            finalAdjustment: 'held: it was OOM-killed'
            rawPercentile: 500Mi
        lastUpdated: "2027-01-04T13:35:00Z"
        name: app
        recommended:
          cpuRequest: 300m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
        target:
          cpuRequest: 300m
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      kind: Deployment
      lastDataTime: "2027-01-04T13:35:00Z"
      workload: ledger
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: oomkill
      resource: cpu
      result: Reverted
      timestamp: "2027-01-04T13:35:28Z"
      to: 300m
      workload: ledger
    - container: app
      from: 1Gi
      method: InPlace
      reason: oomkill
      resource: memory
      result: Reverted
      timestamp: "2027-01-04T13:35:28Z"
      to: 717Mi
      workload: ledger
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: "0"
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $0.00
      memoryRequestIncrease: "0"
      memoryRequestReduction: "0"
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
    creationTimestamp: "2027-01-04T13:30:19Z"
    generation: 1
    name: mail
    namespace: shop
    resourceVersion: "647"
    uid: 2e530d41-ec27-4b2b-9ded-82ef5f73ab2d
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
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
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T13:35:24Z"
      message: The cooldown is running for mail
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2027-01-04T13:35:24Z"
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
    lastReconcileTime: "2027-01-04T13:35:27Z"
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
        lastUpdated: "2027-01-04T13:30:00Z"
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
      lastDataTime: "2027-01-04T13:30:00Z"
      workload: mail
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
      to: 300m
      workload: mail
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
      to: 717Mi
      workload: mail
    - container: app
      from: 300m
      method: InPlace
      reason: Undo
      resource: cpu
      result: Success
      timestamp: "2027-01-04T13:35:26Z"
      to: 500m
      workload: mail
    - container: app
      from: 717Mi
      method: InPlace
      reason: Undo
      resource: memory
      result: Success
      timestamp: "2027-01-04T13:35:26Z"
      to: 1Gi
      workload: mail
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: "0"
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $0.00
      memoryRequestIncrease: "0"
      memoryRequestReduction: "0"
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
    creationTimestamp: "2027-01-04T13:30:28Z"
    generation: 1
    name: queue
    namespace: shop
    resourceVersion: "763"
    uid: 39168c78-0288-4e7f-9303-e5c7e37b3da6
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
    targetRef:
      kind: Deployment
      name: queue
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T13:35:29Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T13:35:29Z"
      message: A change is under way for queue
      observedGeneration: 1
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2027-01-04T13:35:29Z"
      message: A check or a revert is still open for pods of queue
      observedGeneration: 1
      reason: Evaluating
      status: "True"
      type: SafetyObservation
    - lastTransitionTime: "2027-01-04T13:35:29Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 2
      consecutiveReverts: 1
      effectiveCooldown: 48h0m0s
    lastReconcileTime: "2027-01-04T13:35:29Z"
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
            afterChangeFilter: 1Gi
            afterConfidence: 650Mi
            afterOverhead: 650Mi
            burstFactor: "1"
            changeFilterApplied: Hold
            confidenceFactor: "1"
            final: 1Gi
            finalAdjustment: 'held: it was OOM-killed'
            rawPercentile: 500Mi
        lastUpdated: "2027-01-04T13:35:00Z"
        name: app
        recommended:
          cpuRequest: 300m
          memoryLimit: 2Gi
          memoryRequest: 1Gi
        target:
          cpuRequest: 300m
          memoryLimit: 1300Mi
          memoryRequest: 650Mi
      kind: Deployment
      lastDataTime: "2027-01-04T13:35:00Z"
      workload: queue
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: oomkill
      resource: cpu
      result: Reverted
      timestamp: "2027-01-04T13:35:28Z"
      to: 300m
      workload: queue
    - container: app
      from: 1Gi
      method: InPlace
      reason: oomkill
      resource: memory
      result: Reverted
      timestamp: "2027-01-04T13:35:28Z"
      to: 717Mi
      workload: queue
    savings:
      cpuRequestIncrease: "0"
      cpuRequestReduction: "0"
      cpuRequestTotal: 500m
      estimatedMonthlyCostIncrease: $0.00
      estimatedMonthlySavings: $0.00
      memoryRequestIncrease: "0"
      memoryRequestReduction: "0"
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
    creationTimestamp: "2027-01-04T13:30:19Z"
    generation: 2
    name: search
    namespace: shop
    resourceVersion: "658"
    uid: f30d7b42-0126-49f2-94f4-776fb846f4af
  spec:
    cpu:
      startupBoost:
        duration: 30m
        multiplier: "2"
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
    targetRef:
      kind: Deployment
      name: search
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 2
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T13:35:27Z"
      message: A change is under way for search
      observedGeneration: 2
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 2
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2027-01-04T13:35:27Z"
      message: Watching the resized pods of search
      observedGeneration: 2
      reason: Observing
      status: "True"
      type: SafetyObservation
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2027-01-04T13:35:27Z"
    observedGeneration: 2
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
        lastUpdated: "2027-01-04T13:30:00Z"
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
      lastDataTime: "2027-01-04T13:30:00Z"
      workload: search
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
      to: 300m
      workload: search
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
      to: 717Mi
      workload: search
    - container: app
      from: 300m
      method: InPlace
      reason: StartupBoost
      resource: cpu
      result: Success
      timestamp: "2027-01-04T13:35:27Z"
      to: 600m
      workload: search
    - container: app
      from: 500m
      method: Admission
      reason: InitialSizing
      resource: cpu
      result: Success
      timestamp: "2027-01-04T13:35:27Z"
      to: 300m
      workload: search
    - container: app
      from: 1Gi
      method: Admission
      reason: InitialSizing
      resource: memory
      result: Success
      timestamp: "2027-01-04T13:35:27Z"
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
    creationTimestamp: "2027-01-04T13:30:19Z"
    generation: 1
    name: web
    namespace: shop
    resourceVersion: "597"
    uid: a4f4823b-d66c-4c0c-b9d3-e3b3d3f49603
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
    targetRef:
      kind: Deployment
      name: web
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T13:30:19Z"
      message: The cooldown is running for web
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2027-01-04T13:30:22Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2027-01-04T13:35:24Z"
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
        lastUpdated: "2027-01-04T13:30:00Z"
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
      lastDataTime: "2027-01-04T13:30:00Z"
      workload: web
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
      to: 300m
      workload: web
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T13:30:22Z"
      to: 717Mi
      workload: web
    - method: HPATarget
      reason: 'HPA web: 60% to 100%'
      resource: cpu
      result: Success
      timestamp: "2027-01-04T13:30:24Z"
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
    creationTimestamp: "2027-01-04T13:30:27Z"
    generation: 1
    name: worker
    namespace: shop
    resourceVersion: "683"
    uid: e950325e-b715-48da-9cf6-e1c6f24a6890
  spec:
    cpu:
      allowDecrease: false
    memory:
      allowDecrease: false
      oomBump: {}
    metricsSource:
      prometheus:
        address: http://127.0.0.1:44405
    targetRef:
      kind: Deployment
      name: worker
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T13:35:27Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T13:35:27Z"
      message: A change is under way for worker
      observedGeneration: 1
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2027-01-04T13:35:27Z"
      message: Watching the resized pods of worker
      observedGeneration: 1
      reason: Observing
      status: "True"
      type: SafetyObservation
    - lastTransitionTime: "2027-01-04T13:35:27Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2027-01-04T13:35:27Z"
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
        lastUpdated: "2027-01-04T13:35:00Z"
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
      lastDataTime: "2027-01-04T13:35:00Z"
      workload: worker
    resizeHistory:
    - container: app
      from: 1Gi
      method: InPlace
      reason: OOMBump
      resource: memory
      result: Success
      timestamp: "2027-01-04T13:35:27Z"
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
      resized: 1
      withRecommendations: 1
kind: AttunePolicyList
metadata:
  continue: ""
  resourceVersion: "765"
