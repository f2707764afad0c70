apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2027-01-04T11:53:12Z"
    generation: 1
    name: cart
    namespace: shop
    resourceVersion: "586"
    uid: 31b24986-bcfa-4a5b-87d7-911620d2dccd
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:46303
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
        - cart-574c7f598b-j7l89
        workload: cart
    conditions:
    - lastTransitionTime: "2027-01-04T11:53:16Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T11:58:20Z"
      message: The cooldown is running for cart
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2027-01-04T11:53:16Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2027-01-04T11:58:20Z"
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
    lastReconcileTime: "2027-01-04T11:58:20Z"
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
        lastUpdated: "2027-01-04T11:50:00Z"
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
      lastDataTime: "2027-01-04T11:50:00Z"
      workload: cart
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T11:53:15Z"
      to: 300m
      workload: cart
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T11:53:15Z"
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
    creationTimestamp: "2027-01-04T11:53:12Z"
    generation: 1
    name: catalog
    namespace: shop
    resourceVersion: "484"
    uid: e9de6ccf-1e9e-4134-b36a-ded51bde15b5
  spec:
    cpu:
      estimator: Adaptive
    memory:
      estimator: Adaptive
    metricsSource:
      prometheus:
        address: http://127.0.0.1:46303
    targetRef:
      kind: Deployment
      name: catalog
    updateStrategy:
      export:
        configMap: true
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T11:53:16Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    lastReconcileTime: "2027-01-04T11:53:16Z"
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
        lastUpdated: "2027-01-04T11:50:00Z"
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
      lastDataTime: "2027-01-04T11:50:00Z"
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
    creationTimestamp: "2027-01-04T11:53:12Z"
    generation: 1
    name: checkout
    namespace: shop
    resourceVersion: "626"
    uid: 331a8d80-ab78-43f7-ae93-4550a5d3fc83
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:46303
    targetRef:
      kind: Deployment
      name: checkout
    updateStrategy:
      templatePersistence:
        enabled: true
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T11:53:16Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T11:58:21Z"
      message: A change is under way for checkout
      observedGeneration: 1
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2027-01-04T11:53:16Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2027-01-04T11:58:21Z"
      message: Watching the resized pods of checkout
      observedGeneration: 1
      reason: Observing
      status: "True"
      type: SafetyObservation
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2027-01-04T11:58:21Z"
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
        lastUpdated: "2027-01-04T11:50:00Z"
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
      lastDataTime: "2027-01-04T11:50:00Z"
      workload: checkout
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T11:53:15Z"
      to: 300m
      workload: checkout
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T11:53:15Z"
      to: 717Mi
      workload: checkout
    - container: app
      from: 500m
      method: TemplatePersistence
      reason: Recommendation
      resource: cpu
      result: TemplatePatched
      timestamp: "2027-01-04T11:58:20Z"
      to: 300m
      workload: checkout
    - container: app
      from: 1Gi
      method: TemplatePersistence
      reason: Recommendation
      resource: memory
      result: TemplatePatched
      timestamp: "2027-01-04T11:58:20Z"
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
    creationTimestamp: "2027-01-04T11:53:39Z"
    generation: 1
    name: ledger
    namespace: shop
    resourceVersion: "746"
    uid: 5288b853-a635-41f8-922b-23daa8e58fde
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:46303
    targetRef:
      kind: Deployment
      name: ledger
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T11:58:40Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T11:58:40Z"
      message: A change is under way for ledger
      observedGeneration: 1
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2027-01-04T11:58:40Z"
      message: A check or a revert is still open for pods of ledger
      observedGeneration: 1
      reason: Evaluating
      status: "True"
      type: SafetyObservation
    - lastTransitionTime: "2027-01-04T11:58:40Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 2
      consecutiveReverts: 1
      effectiveCooldown: 48h0m0s
    lastReconcileTime: "2027-01-04T11:58:40Z"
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
        lastUpdated: "2027-01-04T11:55:00Z"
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
      lastDataTime: "2027-01-04T11:55:00Z"
      workload: ledger
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: oomkill
      resource: cpu
      result: Reverted
      timestamp: "2027-01-04T11:58:40Z"
      to: 300m
      workload: ledger
    - container: app
      from: 1Gi
      method: InPlace
      reason: oomkill
      resource: memory
      result: Reverted
      timestamp: "2027-01-04T11:58:40Z"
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
    creationTimestamp: "2027-01-04T11:53:12Z"
    generation: 1
    name: mail
    namespace: shop
    resourceVersion: "674"
    uid: 4d426821-acf8-4b32-a323-1894cde54966
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:46303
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
    - lastTransitionTime: "2027-01-04T11:53:16Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T11:58:38Z"
      message: The cooldown is running for mail
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2027-01-04T11:53:16Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2027-01-04T11:58:20Z"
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
    lastReconcileTime: "2027-01-04T11:58:38Z"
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
        lastUpdated: "2027-01-04T11:50:00Z"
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
      lastDataTime: "2027-01-04T11:50:00Z"
      workload: mail
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T11:53:15Z"
      to: 300m
      workload: mail
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T11:53:15Z"
      to: 717Mi
      workload: mail
    - container: app
      from: 300m
      method: InPlace
      reason: Undo
      resource: cpu
      result: Success
      timestamp: "2027-01-04T11:58:38Z"
      to: 500m
      workload: mail
    - container: app
      from: 717Mi
      method: InPlace
      reason: Undo
      resource: memory
      result: Success
      timestamp: "2027-01-04T11:58:38Z"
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
    creationTimestamp: "2027-01-04T11:53:40Z"
    generation: 1
    name: queue
    namespace: shop
    resourceVersion: "787"
    uid: b32d47f9-865d-4769-b1af-e486d88dfeab
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:46303
    targetRef:
      kind: Deployment
      name: queue
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T11:58:41Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T11:58:41Z"
      message: The cooldown is running for queue
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2027-01-04T11:58:41Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 2
      consecutiveReverts: 1
      effectiveCooldown: 48h0m0s
    lastReconcileTime: "2027-01-04T11:58:41Z"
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
        lastUpdated: "2027-01-04T11:55:00Z"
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
      lastDataTime: "2027-01-04T11:55:00Z"
      workload: queue
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: oomkill
      resource: cpu
      result: Reverted
      timestamp: "2027-01-04T11:58:41Z"
      to: 300m
      workload: queue
    - container: app
      from: 1Gi
      method: InPlace
      reason: oomkill
      resource: memory
      result: Reverted
      timestamp: "2027-01-04T11:58:41Z"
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
      pending: 1
      resized: 0
      withRecommendations: 1
- apiVersion: attune.io/v1alpha1
  kind: AttunePolicy
  metadata:
    creationTimestamp: "2027-01-04T11:53:12Z"
    generation: 2
    name: search
    namespace: shop
    resourceVersion: "680"
    uid: 9d222518-b671-423a-9dff-9113755f1e48
  spec:
    cpu:
      startupBoost:
        duration: 30m
        multiplier: "2"
    metricsSource:
      prometheus:
        address: http://127.0.0.1:46303
    targetRef:
      kind: Deployment
      name: search
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T11:53:16Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 2
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T11:58:38Z"
      message: A change is under way for search
      observedGeneration: 2
      reason: InProgress
      status: "True"
      type: Resizing
    - lastTransitionTime: "2027-01-04T11:53:16Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 2
      reason: Synced
      status: "True"
      type: Synced
    - lastTransitionTime: "2027-01-04T11:58:38Z"
      message: Watching the resized pods of search
      observedGeneration: 2
      reason: Observing
      status: "True"
      type: SafetyObservation
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2027-01-04T11:58:38Z"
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
        lastUpdated: "2027-01-04T11:50:00Z"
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
      lastDataTime: "2027-01-04T11:50:00Z"
      workload: search
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T11:53:16Z"
      to: 300m
      workload: search
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T11:53:16Z"
      to: 717Mi
      workload: search
    - container: app
      from: 300m
      method: InPlace
      reason: StartupBoost
      resource: cpu
      result: Success
      timestamp: "2027-01-04T11:58:38Z"
      to: 600m
      workload: search
    - container: app
      from: 500m
      method: Admission
      reason: InitialSizing
      resource: cpu
      result: Success
      timestamp: "2027-01-04T11:58:38Z"
      to: 300m
      workload: search
    - container: app
      from: 1Gi
      method: Admission
      reason: InitialSizing
      resource: memory
      result: Success
      timestamp: "2027-01-04T11:58:38Z"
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
    creationTimestamp: "2027-01-04T11:53:12Z"
    generation: 1
    name: web
    namespace: shop
    resourceVersion: "607"
    uid: 1b60950b-f169-4dc4-a9d4-b36c9aba018c
  spec:
    metricsSource:
      prometheus:
        address: http://127.0.0.1:46303
    targetRef:
      kind: Deployment
      name: web
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T11:53:17Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T11:58:20Z"
      message: The cooldown is running for web
      observedGeneration: 1
      reason: CooldownActive
      status: "False"
      type: Resizing
    - lastTransitionTime: "2027-01-04T11:53:17Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2027-01-04T11:58:21Z"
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
        lastUpdated: "2027-01-04T11:50:00Z"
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
      lastDataTime: "2027-01-04T11:50:00Z"
      workload: web
    resizeHistory:
    - container: app
      from: 500m
      method: InPlace
      reason: Recommendation
      resource: cpu
      result: Success
      timestamp: "2027-01-04T11:53:17Z"
      to: 300m
      workload: web
    - container: app
      from: 1Gi
      method: InPlace
      reason: Recommendation
      resource: memory
      result: Success
      timestamp: "2027-01-04T11:53:17Z"
      to: 717Mi
      workload: web
    - method: HPATarget
      reason: 'HPA web: 60% to 100%'
      resource: cpu
      result: Success
      timestamp: "2027-01-04T11:53:19Z"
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
    creationTimestamp: "2027-01-04T11:53:38Z"
    generation: 1
    name: worker
    namespace: shop
    resourceVersion: "709"
    uid: 67447289-e3ac-41a8-9e1f-572324d975a0
  spec:
    cpu:
      allowDecrease: false
    memory:
      allowDecrease: false
      oomBump: {}
    metricsSource:
      prometheus:
        address: http://127.0.0.1:46303
    targetRef:
      kind: Deployment
      name: worker
    updateStrategy:
      type: Auto
  status:
    conditions:
    - lastTransitionTime: "2027-01-04T11:58:39Z"
      message: Watching 1 workload, 1 with recommendations
      observedGeneration: 1
      reason: Monitoring
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-04T11:58:40Z"
      message: No change is under way
      observedGeneration: 1
      reason: Idle
      status: "False"
      type: Resizing
    - lastTransitionTime: "2027-01-04T11:58:39Z"
      message: Every pod has the size that the agent wants, or a gate holds it
      observedGeneration: 1
      reason: Synced
      status: "True"
      type: Synced
    cooldown:
      backoffMultiplier: 1
      consecutiveReverts: 0
      effectiveCooldown: 24h0m0s
    lastReconcileTime: "2027-01-04T11:58:40Z"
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
        lastUpdated: "2027-01-04T11:55:00Z"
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
      lastDataTime: "2027-01-04T11:55:00Z"
      workload: worker
    resizeHistory:
    - container: app
      from: 1Gi
      method: InPlace
      reason: OOMBump
      resource: memory
      result: Success
      timestamp: "2027-01-04T11:58:39Z"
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
  resourceVersion: "791"
