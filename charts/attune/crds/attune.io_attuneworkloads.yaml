---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: attuneworkloads.attune.io
spec:
  group: attune.io
  names:
    categories:
    - attune
    kind: AttuneWorkload
    listKind: AttuneWorkloadList
    plural: attuneworkloads
    shortNames:
    - aw
    singular: attuneworkload
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.policy
      name: Policy
      type: string
    - jsonPath: .status.mode
      name: Type
      type: string
    - jsonPath: .status.measurement.state
      name: Data
      type: string
    - jsonPath: .status.pods.total
      name: Pods
      type: integer
    - jsonPath: .status.activity
      name: Activity
      type: string
    - jsonPath: .spec.partition.pool
      name: Pool
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          AttuneWorkload is the agent's record of one workload: the evidence, the
          recommendation with its receipt, and every change. Only the agent writes it.
          Read it with `kubectl attune explain`.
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
            description: AttuneWorkloadSpec ties a workload to the policy that sizes
              it.
            properties:
              formerPolicy:
                description: FormerPolicy names the last policy, while Policy is empty.
                type: string
              kind:
                description: Kind is the workload's kind. Any but the seven known
                  ones has its API group after a dot.
                type: string
              name:
                description: Name is the workload's name.
                type: string
              partition:
                description: Partition is set in the record of one node pool, and
                  absent in the workload's main record.
                properties:
                  nodeLabel:
                    description: NodeLabel is groupBy.nodeLabel. It is empty where
                      the providers' labels name the pools.
                    type: string
                  pool:
                    description: Pool is the label's value, or "(none)" for the nodes
                      without it.
                    type: string
                required:
                - pool
                type: object
              policy:
                description: |-
                  Policy names the AttunePolicy that won this workload, or as acp/NAME the
                  AttuneClusterPolicy. It is empty while no policy has it.
                type: string
            required:
            - kind
            - name
            - policy
            type: object
          status:
            description: |-
              AttuneWorkloadStatus is rebuilt on every pass. Decisions read only
              Measurement, Receipt and State; the rest is output.
            properties:
              activity:
                description: Activity says in a word what the agent is doing.
                type: string
              containers:
                description: Containers holds the sizes of each managed container.
                items:
                  description: ContainerSizes sets what a container has beside what
                    it should have.
                  properties:
                    adjustments:
                      description: Adjustments say why Next differs from the receipt's
                        request.
                      items:
                        description: Adjustment is one way in which a wanted size
                          was made legal.
                        properties:
                          message:
                            type: string
                          reason:
                            description: Reason identifies a verdict, an adjustment
                              or an event.
                            type: string
                          resource:
                            description: ResourceName is the name identifying various
                              resources in a ResourceList.
                            type: string
                        required:
                        - message
                        - reason
                        - resource
                        type: object
                      type: array
                    current:
                      description: |-
                        Current is the largest size that a pod really has.
                        A startup boost is left out.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    held:
                      description: Held lists the resources that a gate keeps out
                        of Suggested.
                      items:
                        description: HeldSize is one resource that may not go to the
                          template.
                        properties:
                          message:
                            type: string
                          reason:
                            description: Reason and Message are those of the first
                              gate that holds it.
                            type: string
                          resource:
                            description: ResourceName is the name identifying various
                              resources in a ResourceList.
                            type: string
                          wanted:
                            description: Wanted has the resource's request and limit.
                            properties:
                              cpuLimit:
                                type: string
                              cpuRequest:
                                type: string
                              memoryLimit:
                                type: string
                              memoryRequest:
                                type: string
                            type: object
                        required:
                        - message
                        - reason
                        - resource
                        - wanted
                        type: object
                      type: array
                    name:
                      type: string
                    next:
                      description: Next is the size after one step. It is absent without
                        a recommendation.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    pending:
                      description: Pending is a size that was asked for, and that
                        a kubelet has not applied.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    suggested:
                      description: |-
                        Suggested is the size to put in the template: Next without the step cap. A
                        resource that a gate holds has the template's values.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    target:
                      description: Target is the size that usage calls for.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    template:
                      description: Template is the size in the workload's pod template.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    uncontrolled:
                      description: Uncontrolled is the resource that controlledResources
                        leaves out, if any.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              history:
                description: History lists the last 200 changes, oldest first.
                items:
                  description: HistoryEntry is one change to a workload.
                  properties:
                    at:
                      format: date-time
                      type: string
                    cause:
                      description: ChangeCause is why a change was made.
                      type: string
                    endedAt:
                      description: EndedAt is absent while the change is under way.
                      format: date-time
                      type: string
                    factors:
                      description: Factors say what moved the size.
                      items:
                        description: Factor is one part of a cause. Its Input says
                          which fields it has.
                        properties:
                          change:
                            format: int64
                            type: integer
                          container:
                            description: Container and Resource say which request
                              it moved, if only one.
                            type: string
                          detail:
                            type: string
                          from:
                            description: From and To are the old and the new value,
                              as people write them.
                            type: string
                          input:
                            description: Input is a kind of thing that can cause a
                              change or an event.
                            type: string
                          manager:
                            description: Manager is a field manager.
                            type: string
                          name:
                            type: string
                          origin:
                            description: Origin is an object as Kind/name, a runtime
                              profile, or "built-in".
                            type: string
                          pod:
                            type: string
                          resource:
                            description: ResourceName is the name identifying various
                              resources in a ResourceList.
                            type: string
                          sharePercent:
                            description: |-
                              SharePercent is its part in the move, where several inputs had one. It is
                              negative for one that pulled the other way.
                            format: int32
                            type: integer
                          step:
                            format: int32
                            type: integer
                          steps:
                            format: int32
                            type: integer
                          to:
                            type: string
                        required:
                        - input
                        type: object
                      type: array
                    firstAt:
                      description: FirstAt is set where pods got the size at different
                        times. At is then the latest.
                      format: date-time
                      type: string
                    from:
                      additionalProperties:
                        description: Size is one container's CPU and memory. Zero
                          means not set.
                        properties:
                          cpuLimit:
                            type: string
                          cpuRequest:
                            type: string
                          memoryLimit:
                            type: string
                          memoryRequest:
                            type: string
                        type: object
                      description: Sizes holds a Size for each container, by name.
                      type: object
                    hpa:
                      description: HPA is set, in place of From and To, where a utilization
                        target moved.
                      properties:
                        container:
                          description: Container is set for a ContainerResource metric.
                          type: string
                        from:
                          format: int32
                          type: integer
                        hpa:
                          description: HPA is the autoscaler's name.
                          type: string
                        resource:
                          description: ResourceName is the name identifying various
                            resources in a ResourceList.
                          type: string
                        to:
                          format: int32
                          type: integer
                      required:
                      - from
                      - hpa
                      - resource
                      - to
                      type: object
                    id:
                      format: int64
                      type: integer
                    method:
                      description: Method is how a change reached a workload.
                      type: string
                    part:
                      description: Part tells apart the rows that share an ID. A change's
                        first row has none.
                      format: int32
                      type: integer
                    podNames:
                      description: PodNames names up to three of the pods.
                      items:
                        type: string
                      type: array
                    pods:
                      description: Pods counts the pods that got the new size.
                      format: int32
                      type: integer
                    reason:
                      description: 'Reason qualifies the result: oomkill, infeasible,
                        superseded and so on.'
                      type: string
                    result:
                      description: Result is how a change ended.
                      type: string
                    to:
                      additionalProperties:
                        description: Size is one container's CPU and memory. Zero
                          means not set.
                        properties:
                          cpuLimit:
                            type: string
                          cpuRequest:
                            type: string
                          memoryLimit:
                            type: string
                          memoryRequest:
                            type: string
                        type: object
                      description: Sizes holds a Size for each container, by name.
                      type: object
                  required:
                  - at
                  - cause
                  - id
                  - method
                  - result
                  type: object
                type: array
              measurement:
                description: Measurement is how the last attempt to read usage ended.
                properties:
                  cause:
                    description: Cause identifies the problem, if there is one. Fresh
                      usage can have one too.
                    type: string
                  discovery:
                    description: Discovery is set when the server was found rather
                      than named.
                    properties:
                      address:
                        description: Address is the server's URL inside the cluster.
                        type: string
                      reason:
                        description: Reason says what led to it, and which candidates
                          were passed over.
                        type: string
                    required:
                    - address
                    - reason
                    type: object
                  message:
                    description: Message names the problem and its fix.
                    type: string
                  pinning:
                    description: Pinning is what the kubelets' metrics say, if a Guaranteed
                      pod with whole cores runs.
                    properties:
                      evidence:
                        description: PinningEvidence says how pinned cores showed,
                          or that they did not.
                        type: string
                      node:
                        description: Node is where it was seen.
                        type: string
                    required:
                    - evidence
                    type: object
                  state:
                    description: State is empty until the first attempt ends.
                    type: string
                type: object
              mode:
                description: Mode is the policy's updateStrategy.type.
                enum:
                - Observe
                - Recommend
                - OneShot
                - Canary
                - Auto
                type: string
              observedGeneration:
                description: ObservedGeneration is the record's generation behind
                  this status.
                format: int64
                type: integer
              pastReceipts:
                description: PastReceipts holds the receipts behind the last ten changes.
                items:
                  description: PastReceipt is the receipt behind a change.
                  properties:
                    change:
                      format: int64
                      type: integer
                    factors:
                      description: Factors wait here for the change's row, which comes
                        when a pod has the size.
                      items:
                        description: Factor is one part of a cause. Its Input says
                          which fields it has.
                        properties:
                          change:
                            format: int64
                            type: integer
                          container:
                            description: Container and Resource say which request
                              it moved, if only one.
                            type: string
                          detail:
                            type: string
                          from:
                            description: From and To are the old and the new value,
                              as people write them.
                            type: string
                          input:
                            description: Input is a kind of thing that can cause a
                              change or an event.
                            type: string
                          manager:
                            description: Manager is a field manager.
                            type: string
                          name:
                            type: string
                          origin:
                            description: Origin is an object as Kind/name, a runtime
                              profile, or "built-in".
                            type: string
                          pod:
                            type: string
                          resource:
                            description: ResourceName is the name identifying various
                              resources in a ResourceList.
                            type: string
                          sharePercent:
                            description: |-
                              SharePercent is its part in the move, where several inputs had one. It is
                              negative for one that pulled the other way.
                            format: int32
                            type: integer
                          step:
                            format: int32
                            type: integer
                          steps:
                            format: int32
                            type: integer
                          to:
                            type: string
                        required:
                        - input
                        type: object
                      type: array
                    receipt:
                      description: |-
                        Receipt holds a recommendation with all of its inputs, so that anyone can
                        compute it again. Amounts are millicores and bytes; ratios are parts per
                        million.
                      properties:
                        algorithm:
                          description: Algorithm numbers the rules that gave these
                            results.
                          format: int32
                          type: integer
                        containers:
                          description: Containers lists the managed containers by
                            name.
                          items:
                            description: |-
                              ContainerReceipt holds one container's derivations. A resource with too
                              little data has none.
                            properties:
                              cpu:
                                description: Derivation is the way from one resource's
                                  usage to its request.
                                properties:
                                  backUp:
                                    description: |-
                                      BackUp is the request to return to at once, because usage stays above a
                                      baseline that is below the original. Next is no less.
                                    format: int64
                                    type: integer
                                  baseline:
                                    description: Baseline is the request that the
                                      step cap starts from.
                                    format: int64
                                    type: integer
                                  bound:
                                    description: Bound is the bound that set Target,
                                      if one did.
                                    type: string
                                  confidence:
                                    description: Confidence grows with the history,
                                      from 0 to 1000000.
                                    format: int64
                                    type: integer
                                  holds:
                                    description: Holds are the reasons not to go below
                                      the baseline.
                                    items:
                                      description: Hold is a reason not to lower a
                                        request.
                                      type: string
                                    type: array
                                  next:
                                    description: Next is the request after one step
                                      towards the target.
                                    format: int64
                                    type: integer
                                  oomFloor:
                                    description: OOMFloor is the least request that
                                      an OOM bump allows.
                                    format: int64
                                    type: integer
                                  original:
                                    description: Original is the request that the
                                      workload's owner gave it.
                                    format: int64
                                    type: integer
                                  parameters:
                                    description: Parameters are the settings that
                                      a derivation used.
                                    properties:
                                      allowDecrease:
                                        type: boolean
                                      burstSensitivity:
                                        format: int64
                                        type: integer
                                      burstWithinPeak:
                                        description: BurstWithinPeak stops the burst
                                          step at the peak with its overhead.
                                        type: boolean
                                      fromCpuRatio:
                                        description: FromCPURatio is memory in GiB
                                          per core, where memory follows CPU.
                                        format: int64
                                        type: integer
                                      fullConfidenceRuns:
                                        description: |-
                                          FullConfidenceRuns is how many finished runs of a Job give full confidence.
                                          Where it is absent, only time and samples count.
                                        format: int64
                                        type: integer
                                      maxAllowed:
                                        description: MaxAllowed is absent for no ceiling.
                                        format: int64
                                        type: integer
                                      maxDecrease:
                                        description: MaxDecrease caps a step down,
                                          as a share of the baseline. It is 0 for
                                          no cap.
                                        format: int64
                                        type: integer
                                      maxIncrease:
                                        description: MaxIncrease caps a step up, as
                                          a share of the baseline. It is 0 for no
                                          cap.
                                        format: int64
                                        type: integer
                                      minAllowed:
                                        format: int64
                                        type: integer
                                      minimumDataPoints:
                                        description: |-
                                          MinimumDataPoints is how many samples are needed, at first and after a
                                          raise of the template.
                                        format: int64
                                        type: integer
                                      minimumHistorySeconds:
                                        description: |-
                                          MinimumHistorySeconds is what usage must cover before a decrease. Where it is
                                          absent, so is the first week's floor.
                                        format: int64
                                        type: integer
                                      overhead:
                                        description: 'Overhead is the share that is
                                          added: 200000 is 20%.'
                                        format: int64
                                        type: integer
                                      percentile:
                                        format: int32
                                        type: integer
                                      risk:
                                        description: Risk is set where the estimator
                                          is Adaptive, which has no percentile.
                                        enum:
                                        - Low
                                        - Moderate
                                        type: string
                                      surgePercentile:
                                        format: int32
                                        type: integer
                                      surgeTrigger:
                                        description: SurgeTrigger is absent where
                                          surge is off.
                                        format: int64
                                        type: integer
                                    required:
                                    - allowDecrease
                                    - maxDecrease
                                    - maxIncrease
                                    - minimumDataPoints
                                    - percentile
                                    type: object
                                  restraint:
                                    description: Restraint is the rule that keeps
                                      Next from Target, if one does.
                                    type: string
                                  risenFrom:
                                    description: |-
                                      RisenFrom is the request from which the agent itself raised the baseline. It may
                                      fall back to that even where allowDecrease is false.
                                    format: int64
                                    type: integer
                                  steps:
                                    items:
                                      description: |-
                                        Step is one link of the chain. Before and After are rounded up; the chain
                                        carries the fraction on to the bounds.
                                      properties:
                                        after:
                                          format: int64
                                          type: integer
                                        before:
                                          format: int64
                                          type: integer
                                        factor:
                                          description: Factor is what the step multiplied
                                            by, if it is that kind of step.
                                          format: int64
                                          type: integer
                                        name:
                                          description: StepName identifies a step.
                                          type: string
                                        note:
                                          description: Note says in a few words what
                                            the step did.
                                          type: string
                                      required:
                                      - after
                                      - before
                                      - name
                                      type: object
                                    type: array
                                  target:
                                    description: Target is the request that usage
                                      calls for, within the bounds.
                                    format: int64
                                    type: integer
                                  uncapped:
                                    description: 'Uncapped is Next without the step
                                      cap: what diffs and exports carry.'
                                    format: int64
                                    type: integer
                                  watchedAWeek:
                                    description: WatchedAWeek is set when the agent
                                      has watched the workload for a week.
                                    type: boolean
                                required:
                                - confidence
                                - next
                                - parameters
                                - steps
                                - target
                                - uncapped
                                type: object
                              memory:
                                description: Derivation is the way from one resource's
                                  usage to its request.
                                properties:
                                  backUp:
                                    description: |-
                                      BackUp is the request to return to at once, because usage stays above a
                                      baseline that is below the original. Next is no less.
                                    format: int64
                                    type: integer
                                  baseline:
                                    description: Baseline is the request that the
                                      step cap starts from.
                                    format: int64
                                    type: integer
                                  bound:
                                    description: Bound is the bound that set Target,
                                      if one did.
                                    type: string
                                  confidence:
                                    description: Confidence grows with the history,
                                      from 0 to 1000000.
                                    format: int64
                                    type: integer
                                  holds:
                                    description: Holds are the reasons not to go below
                                      the baseline.
                                    items:
                                      description: Hold is a reason not to lower a
                                        request.
                                      type: string
                                    type: array
                                  next:
                                    description: Next is the request after one step
                                      towards the target.
                                    format: int64
                                    type: integer
                                  oomFloor:
                                    description: OOMFloor is the least request that
                                      an OOM bump allows.
                                    format: int64
                                    type: integer
                                  original:
                                    description: Original is the request that the
                                      workload's owner gave it.
                                    format: int64
                                    type: integer
                                  parameters:
                                    description: Parameters are the settings that
                                      a derivation used.
                                    properties:
                                      allowDecrease:
                                        type: boolean
                                      burstSensitivity:
                                        format: int64
                                        type: integer
                                      burstWithinPeak:
                                        description: BurstWithinPeak stops the burst
                                          step at the peak with its overhead.
                                        type: boolean
                                      fromCpuRatio:
                                        description: FromCPURatio is memory in GiB
                                          per core, where memory follows CPU.
                                        format: int64
                                        type: integer
                                      fullConfidenceRuns:
                                        description: |-
                                          FullConfidenceRuns is how many finished runs of a Job give full confidence.
                                          Where it is absent, only time and samples count.
                                        format: int64
                                        type: integer
                                      maxAllowed:
                                        description: MaxAllowed is absent for no ceiling.
                                        format: int64
                                        type: integer
                                      maxDecrease:
                                        description: MaxDecrease caps a step down,
                                          as a share of the baseline. It is 0 for
                                          no cap.
                                        format: int64
                                        type: integer
                                      maxIncrease:
                                        description: MaxIncrease caps a step up, as
                                          a share of the baseline. It is 0 for no
                                          cap.
                                        format: int64
                                        type: integer
                                      minAllowed:
                                        format: int64
                                        type: integer
                                      minimumDataPoints:
                                        description: |-
                                          MinimumDataPoints is how many samples are needed, at first and after a
                                          raise of the template.
                                        format: int64
                                        type: integer
                                      minimumHistorySeconds:
                                        description: |-
                                          MinimumHistorySeconds is what usage must cover before a decrease. Where it is
                                          absent, so is the first week's floor.
                                        format: int64
                                        type: integer
                                      overhead:
                                        description: 'Overhead is the share that is
                                          added: 200000 is 20%.'
                                        format: int64
                                        type: integer
                                      percentile:
                                        format: int32
                                        type: integer
                                      risk:
                                        description: Risk is set where the estimator
                                          is Adaptive, which has no percentile.
                                        enum:
                                        - Low
                                        - Moderate
                                        type: string
                                      surgePercentile:
                                        format: int32
                                        type: integer
                                      surgeTrigger:
                                        description: SurgeTrigger is absent where
                                          surge is off.
                                        format: int64
                                        type: integer
                                    required:
                                    - allowDecrease
                                    - maxDecrease
                                    - maxIncrease
                                    - minimumDataPoints
                                    - percentile
                                    type: object
                                  restraint:
                                    description: Restraint is the rule that keeps
                                      Next from Target, if one does.
                                    type: string
                                  risenFrom:
                                    description: |-
                                      RisenFrom is the request from which the agent itself raised the baseline. It may
                                      fall back to that even where allowDecrease is false.
                                    format: int64
                                    type: integer
                                  steps:
                                    items:
                                      description: |-
                                        Step is one link of the chain. Before and After are rounded up; the chain
                                        carries the fraction on to the bounds.
                                      properties:
                                        after:
                                          format: int64
                                          type: integer
                                        before:
                                          format: int64
                                          type: integer
                                        factor:
                                          description: Factor is what the step multiplied
                                            by, if it is that kind of step.
                                          format: int64
                                          type: integer
                                        name:
                                          description: StepName identifies a step.
                                          type: string
                                        note:
                                          description: Note says in a few words what
                                            the step did.
                                          type: string
                                      required:
                                      - after
                                      - before
                                      - name
                                      type: object
                                    type: array
                                  target:
                                    description: Target is the request that usage
                                      calls for, within the bounds.
                                    format: int64
                                    type: integer
                                  uncapped:
                                    description: 'Uncapped is Next without the step
                                      cap: what diffs and exports carry.'
                                    format: int64
                                    type: integer
                                  watchedAWeek:
                                    description: WatchedAWeek is set when the agent
                                      has watched the workload for a week.
                                    type: boolean
                                required:
                                - confidence
                                - next
                                - parameters
                                - steps
                                - target
                                - uncapped
                                type: object
                              name:
                                type: string
                            required:
                            - name
                            type: object
                          type: array
                        digest:
                          description: Digest covers the inputs, so that an edit shows
                            even if it changes no result.
                          type: string
                        evidence:
                          description: |-
                            Evidence is everything that a recommendation needs to know about usage.
                            Amounts are millicores and bytes; ratios are parts per million.
                          properties:
                            capped:
                              description: Capped is set when series were dropped
                                at the series cap.
                              type: boolean
                            containers:
                              description: Containers is sorted by name.
                              items:
                                description: ContainerEvidence is one container's
                                  usage.
                                properties:
                                  cpu:
                                    description: Usage summarizes one resource's samples.
                                    properties:
                                      busiestHour:
                                        description: BusiestHour holds, for each percentile,
                                          the highest of the 24 hours of the day (UTC).
                                        properties:
                                          p50:
                                            format: int64
                                            type: integer
                                          p90:
                                            format: int64
                                            type: integer
                                          p95:
                                            format: int64
                                            type: integer
                                          p99:
                                            format: int64
                                            type: integer
                                        required:
                                        - p50
                                        - p90
                                        - p95
                                        - p99
                                        type: object
                                      coverage:
                                        description: Coverage says how much time the
                                          samples stand for.
                                        properties:
                                          runs:
                                            description: Runs counts the finished
                                              runs of a workload whose pods run to
                                              completion.
                                            format: int64
                                            type: integer
                                          seconds:
                                            description: |-
                                              Seconds is the longest time, from one sample to another, with samples in four
                                              fifths of the steps in which the workload had a pod. For Jobs it is the time
                                              that has samples.
                                            format: int64
                                            type: integer
                                          stale:
                                            description: Stale is set when the samples
                                              have stopped, though the workload had
                                              a pod.
                                            type: boolean
                                          wholeWindow:
                                            description: WholeWindow is set when that
                                              is all of the window.
                                            type: boolean
                                        required:
                                        - seconds
                                        type: object
                                      digest:
                                        description: Digest identifies the samples.
                                        type: string
                                      forecasts:
                                        description: Forecasts holds one forecast
                                          for each risk at which Adaptive is used.
                                        items:
                                          description: |-
                                            Forecast says how likely each level of usage is in the coming hours, for the
                                            Adaptive estimator. Levels are rungs of a ladder: rung n is 1.03^n millicores or Mi.
                                          properties:
                                            fit:
                                              description: Fit numbers the constants
                                                that gave the weights, and that price
                                                them.
                                              format: int32
                                              type: integer
                                            lowest:
                                              description: Lowest is the rung of the
                                                first weight.
                                              format: int32
                                              type: integer
                                            risk:
                                              description: Risk is the setting that
                                                the past hours were weighed for.
                                              enum:
                                              - Low
                                              - Moderate
                                              type: string
                                            tail:
                                              description: Tail is the share of a
                                                level's weight that still threatens
                                                one rung higher.
                                              format: int64
                                              type: integer
                                            usual:
                                              description: Usual is the mean of the
                                                hours' peaks.
                                              format: int64
                                              type: integer
                                            weights:
                                              description: Weights holds the share
                                                of each rung from Lowest up, in parts
                                                per million.
                                              items:
                                                format: int32
                                                type: integer
                                              type: array
                                          required:
                                          - lowest
                                          - risk
                                          - tail
                                          - usual
                                          - weights
                                          type: object
                                        type: array
                                      given:
                                        description: Given is a size that the backend
                                          itself recommends, as a VPA does.
                                        format: int64
                                        type: integer
                                      impossible:
                                        description: Impossible counts the samples
                                          that were dropped as larger than any node.
                                        format: int64
                                        type: integer
                                      killedAt:
                                        description: KilledAt is the last step in
                                          which the backend counted an OOM kill.
                                        format: date-time
                                        type: string
                                      latest:
                                        description: Latest holds the last two steps,
                                          if both have a sample.
                                        properties:
                                          high:
                                            format: int64
                                            type: integer
                                          low:
                                            format: int64
                                            type: integer
                                        required:
                                        - high
                                        - low
                                        type: object
                                      newest:
                                        description: Newest is the time of the last
                                          sample.
                                        format: date-time
                                        type: string
                                      noStart:
                                        description: NoStart is set when no sample
                                          is known to be of a container's first minutes.
                                        type: boolean
                                      oldest:
                                        description: Oldest is the time of the first
                                          sample.
                                        format: date-time
                                        type: string
                                      peak:
                                        description: Peak is the largest sample, apart
                                          from those of a container's first minutes.
                                        format: int64
                                        type: integer
                                      podPeak:
                                        description: PodPeak is the largest sample
                                          of any one pod, where pods are averaged.
                                        format: int64
                                        type: integer
                                      points:
                                        description: Points counts the steps that
                                          have a sample, from however many pods.
                                        format: int64
                                        type: integer
                                      pointsSinceEdit:
                                        description: PointsSinceEdit counts the samples
                                          since someone raised the template's request.
                                        format: int64
                                        type: integer
                                      skew:
                                        description: Skew is set when, at a step in
                                          the last hour, one pod used far more than
                                          the others.
                                        properties:
                                          busiest:
                                            description: Busiest is that pod's usage.
                                            format: int64
                                            type: integer
                                          pod:
                                            description: Pod names the busiest.
                                            type: string
                                          pods:
                                            description: Pods counts the pods that
                                              were compared.
                                            format: int64
                                            type: integer
                                          typical:
                                            description: Typical is the median pod's
                                              usage.
                                            format: int64
                                            type: integer
                                        required:
                                        - busiest
                                        - pod
                                        - pods
                                        - typical
                                        type: object
                                      startPeak:
                                        description: |-
                                          StartPeak is the largest sample of a container's first minutes, which may
                                          lie before the window.
                                        format: int64
                                        type: integer
                                      startupExcluded:
                                        description: StartupExcluded counts the samples
                                          that were left out as a pod's startup.
                                        format: int64
                                        type: integer
                                      starvedAt:
                                        description: StarvedAt is the end of the last
                                          hour in which the container was starved
                                          of CPU.
                                        format: date-time
                                        type: string
                                      surge:
                                        description: Surge summarizes the short window,
                                          where one is configured.
                                        properties:
                                          percentiles:
                                            description: Percentiles holds every percentile
                                              that a policy can choose.
                                            properties:
                                              p50:
                                                format: int64
                                                type: integer
                                              p90:
                                                format: int64
                                                type: integer
                                              p95:
                                                format: int64
                                                type: integer
                                              p99:
                                                format: int64
                                                type: integer
                                            required:
                                            - p50
                                            - p90
                                            - p95
                                            - p99
                                            type: object
                                          points:
                                            description: Points counts the samples
                                              in the short window.
                                            format: int64
                                            type: integer
                                          steps:
                                            description: Steps counts the samples
                                              that it could hold.
                                            format: int64
                                            type: integer
                                        required:
                                        - percentiles
                                        - points
                                        - steps
                                        type: object
                                      throttled:
                                        description: Throttled is the recent share
                                          of CPU periods that were throttled, in the
                                          worst pod.
                                        format: int64
                                        type: integer
                                      throttledAt:
                                        description: ThrottledAt is the end of the
                                          last hour in which it was throttled most
                                          of the time.
                                        format: date-time
                                        type: string
                                      tooShort:
                                        description: TooShort is set when runs end
                                          too soon for their samples to show their
                                          usage.
                                        type: boolean
                                      window:
                                        description: Window holds the percentiles
                                          of all samples.
                                        properties:
                                          p50:
                                            format: int64
                                            type: integer
                                          p90:
                                            format: int64
                                            type: integer
                                          p95:
                                            format: int64
                                            type: integer
                                          p99:
                                            format: int64
                                            type: integer
                                        required:
                                        - p50
                                        - p90
                                        - p95
                                        - p99
                                        type: object
                                    required:
                                    - busiestHour
                                    - digest
                                    - newest
                                    - oldest
                                    - peak
                                    - points
                                    - window
                                    type: object
                                  memory:
                                    description: Usage summarizes one resource's samples.
                                    properties:
                                      busiestHour:
                                        description: BusiestHour holds, for each percentile,
                                          the highest of the 24 hours of the day (UTC).
                                        properties:
                                          p50:
                                            format: int64
                                            type: integer
                                          p90:
                                            format: int64
                                            type: integer
                                          p95:
                                            format: int64
                                            type: integer
                                          p99:
                                            format: int64
                                            type: integer
                                        required:
                                        - p50
                                        - p90
                                        - p95
                                        - p99
                                        type: object
                                      coverage:
                                        description: Coverage says how much time the
                                          samples stand for.
                                        properties:
                                          runs:
                                            description: Runs counts the finished
                                              runs of a workload whose pods run to
                                              completion.
                                            format: int64
                                            type: integer
                                          seconds:
                                            description: |-
                                              Seconds is the longest time, from one sample to another, with samples in four
                                              fifths of the steps in which the workload had a pod. For Jobs it is the time
                                              that has samples.
                                            format: int64
                                            type: integer
                                          stale:
                                            description: Stale is set when the samples
                                              have stopped, though the workload had
                                              a pod.
                                            type: boolean
                                          wholeWindow:
                                            description: WholeWindow is set when that
                                              is all of the window.
                                            type: boolean
                                        required:
                                        - seconds
                                        type: object
                                      digest:
                                        description: Digest identifies the samples.
                                        type: string
                                      forecasts:
                                        description: Forecasts holds one forecast
                                          for each risk at which Adaptive is used.
                                        items:
                                          description: |-
                                            Forecast says how likely each level of usage is in the coming hours, for the
                                            Adaptive estimator. Levels are rungs of a ladder: rung n is 1.03^n millicores or Mi.
                                          properties:
                                            fit:
                                              description: Fit numbers the constants
                                                that gave the weights, and that price
                                                them.
                                              format: int32
                                              type: integer
                                            lowest:
                                              description: Lowest is the rung of the
                                                first weight.
                                              format: int32
                                              type: integer
                                            risk:
                                              description: Risk is the setting that
                                                the past hours were weighed for.
                                              enum:
                                              - Low
                                              - Moderate
                                              type: string
                                            tail:
                                              description: Tail is the share of a
                                                level's weight that still threatens
                                                one rung higher.
                                              format: int64
                                              type: integer
                                            usual:
                                              description: Usual is the mean of the
                                                hours' peaks.
                                              format: int64
                                              type: integer
                                            weights:
                                              description: Weights holds the share
                                                of each rung from Lowest up, in parts
                                                per million.
                                              items:
                                                format: int32
                                                type: integer
                                              type: array
                                          required:
                                          - lowest
                                          - risk
                                          - tail
                                          - usual
                                          - weights
                                          type: object
                                        type: array
                                      given:
                                        description: Given is a size that the backend
                                          itself recommends, as a VPA does.
                                        format: int64
                                        type: integer
                                      impossible:
                                        description: Impossible counts the samples
                                          that were dropped as larger than any node.
                                        format: int64
                                        type: integer
                                      killedAt:
                                        description: KilledAt is the last step in
                                          which the backend counted an OOM kill.
                                        format: date-time
                                        type: string
                                      latest:
                                        description: Latest holds the last two steps,
                                          if both have a sample.
                                        properties:
                                          high:
                                            format: int64
                                            type: integer
                                          low:
                                            format: int64
                                            type: integer
                                        required:
                                        - high
                                        - low
                                        type: object
                                      newest:
                                        description: Newest is the time of the last
                                          sample.
                                        format: date-time
                                        type: string
                                      noStart:
                                        description: NoStart is set when no sample
                                          is known to be of a container's first minutes.
                                        type: boolean
                                      oldest:
                                        description: Oldest is the time of the first
                                          sample.
                                        format: date-time
                                        type: string
                                      peak:
                                        description: Peak is the largest sample, apart
                                          from those of a container's first minutes.
                                        format: int64
                                        type: integer
                                      podPeak:
                                        description: PodPeak is the largest sample
                                          of any one pod, where pods are averaged.
                                        format: int64
                                        type: integer
                                      points:
                                        description: Points counts the steps that
                                          have a sample, from however many pods.
                                        format: int64
                                        type: integer
                                      pointsSinceEdit:
                                        description: PointsSinceEdit counts the samples
                                          since someone raised the template's request.
                                        format: int64
                                        type: integer
                                      skew:
                                        description: Skew is set when, at a step in
                                          the last hour, one pod used far more than
                                          the others.
                                        properties:
                                          busiest:
                                            description: Busiest is that pod's usage.
                                            format: int64
                                            type: integer
                                          pod:
                                            description: Pod names the busiest.
                                            type: string
                                          pods:
                                            description: Pods counts the pods that
                                              were compared.
                                            format: int64
                                            type: integer
                                          typical:
                                            description: Typical is the median pod's
                                              usage.
                                            format: int64
                                            type: integer
                                        required:
                                        - busiest
                                        - pod
                                        - pods
                                        - typical
                                        type: object
                                      startPeak:
                                        description: |-
                                          StartPeak is the largest sample of a container's first minutes, which may
                                          lie before the window.
                                        format: int64
                                        type: integer
                                      startupExcluded:
                                        description: StartupExcluded counts the samples
                                          that were left out as a pod's startup.
                                        format: int64
                                        type: integer
                                      starvedAt:
                                        description: StarvedAt is the end of the last
                                          hour in which the container was starved
                                          of CPU.
                                        format: date-time
                                        type: string
                                      surge:
                                        description: Surge summarizes the short window,
                                          where one is configured.
                                        properties:
                                          percentiles:
                                            description: Percentiles holds every percentile
                                              that a policy can choose.
                                            properties:
                                              p50:
                                                format: int64
                                                type: integer
                                              p90:
                                                format: int64
                                                type: integer
                                              p95:
                                                format: int64
                                                type: integer
                                              p99:
                                                format: int64
                                                type: integer
                                            required:
                                            - p50
                                            - p90
                                            - p95
                                            - p99
                                            type: object
                                          points:
                                            description: Points counts the samples
                                              in the short window.
                                            format: int64
                                            type: integer
                                          steps:
                                            description: Steps counts the samples
                                              that it could hold.
                                            format: int64
                                            type: integer
                                        required:
                                        - percentiles
                                        - points
                                        - steps
                                        type: object
                                      throttled:
                                        description: Throttled is the recent share
                                          of CPU periods that were throttled, in the
                                          worst pod.
                                        format: int64
                                        type: integer
                                      throttledAt:
                                        description: ThrottledAt is the end of the
                                          last hour in which it was throttled most
                                          of the time.
                                        format: date-time
                                        type: string
                                      tooShort:
                                        description: TooShort is set when runs end
                                          too soon for their samples to show their
                                          usage.
                                        type: boolean
                                      window:
                                        description: Window holds the percentiles
                                          of all samples.
                                        properties:
                                          p50:
                                            format: int64
                                            type: integer
                                          p90:
                                            format: int64
                                            type: integer
                                          p95:
                                            format: int64
                                            type: integer
                                          p99:
                                            format: int64
                                            type: integer
                                        required:
                                        - p50
                                        - p90
                                        - p95
                                        - p99
                                        type: object
                                    required:
                                    - busiestHour
                                    - digest
                                    - newest
                                    - oldest
                                    - peak
                                    - points
                                    - window
                                    type: object
                                  name:
                                    type: string
                                  sparseCpu:
                                    description: |-
                                      SparseCPU is set when memory has samples where CPU mostly has none, as
                                      when scrapes are too far apart for the rate window.
                                    type: boolean
                                  zeroCpu:
                                    description: ZeroCPU is set when most CPU samples
                                      are exactly zero, which is no evidence.
                                    type: boolean
                                required:
                                - name
                                type: object
                              type: array
                            meanPodsMilli:
                              description: MeanPods is how many pods ran on average,
                                in thousandths. Only prices depend on it.
                              format: int64
                              type: integer
                            partial:
                              description: Partial is set when the backend said that
                                data may be missing.
                              type: boolean
                            peakPods:
                              description: PeakPods is the most pods that ran at a
                                full hour. A plan for nodes keeps room for them.
                              format: int64
                              type: integer
                            query:
                              description: Query says what was asked, and of whom.
                              properties:
                                address:
                                  description: Address identifies the backend, without
                                    credentials.
                                  type: string
                                backend:
                                  description: Backend is prometheus, datadog, cloudwatch
                                    or vpa.
                                  type: string
                                cpu:
                                  description: CPU is a query that returns this workload's
                                    CPU samples.
                                  type: string
                                end:
                                  description: End is the last step of the range.
                                  format: date-time
                                  type: string
                                memory:
                                  description: Memory is a query that returns this
                                    workload's memory samples.
                                  type: string
                                start:
                                  description: Start is the first step of the range.
                                  format: date-time
                                  type: string
                                stepSeconds:
                                  description: StepSeconds is the distance between
                                    samples.
                                  format: int64
                                  type: integer
                              required:
                              - backend
                              - end
                              - start
                              - stepSeconds
                              type: object
                            warnings:
                              description: Warnings are the backend's notices.
                              items:
                                type: string
                              type: array
                          required:
                          - query
                          type: object
                      required:
                      - algorithm
                      - digest
                      - evidence
                      type: object
                  required:
                  - change
                  - receipt
                  type: object
                type: array
              pods:
                description: Pods counts the workload's pods.
                properties:
                  applying:
                    description: Applying pods wait for their kubelet.
                    format: int32
                    type: integer
                  boosted:
                    format: int32
                    type: integer
                  deferred:
                    format: int32
                    type: integer
                  evaluating:
                    description: Evaluating pods are past that period, and wait for
                      a check or a revert.
                    format: int32
                    type: integer
                  incomplete:
                    description: Incomplete pods carry tracking that cannot be read.
                    format: int32
                    type: integer
                  infeasible:
                    format: int32
                    type: integer
                  observing:
                    description: Observing pods are within their observation period.
                    format: int32
                    type: integer
                  pending:
                    description: Pending pods do not have the wanted size yet.
                    format: int32
                    type: integer
                  total:
                    format: int32
                    type: integer
                required:
                - total
                type: object
              policyGeneration:
                description: PolicyGeneration is the policy's generation behind this
                  status.
                format: int64
                type: integer
              progress:
                description: Progress compares the samples held with those required.
                properties:
                  collected:
                    description: Collected is the count of the managed container and
                      resource that has fewest.
                    format: int64
                    type: integer
                  required:
                    format: int64
                    type: integer
                required:
                - collected
                - required
                type: object
              receipt:
                description: Receipt holds the evidence and the derivation of each
                  request.
                properties:
                  algorithm:
                    description: Algorithm numbers the rules that gave these results.
                    format: int32
                    type: integer
                  containers:
                    description: Containers lists the managed containers by name.
                    items:
                      description: |-
                        ContainerReceipt holds one container's derivations. A resource with too
                        little data has none.
                      properties:
                        cpu:
                          description: Derivation is the way from one resource's usage
                            to its request.
                          properties:
                            backUp:
                              description: |-
                                BackUp is the request to return to at once, because usage stays above a
                                baseline that is below the original. Next is no less.
                              format: int64
                              type: integer
                            baseline:
                              description: Baseline is the request that the step cap
                                starts from.
                              format: int64
                              type: integer
                            bound:
                              description: Bound is the bound that set Target, if
                                one did.
                              type: string
                            confidence:
                              description: Confidence grows with the history, from
                                0 to 1000000.
                              format: int64
                              type: integer
                            holds:
                              description: Holds are the reasons not to go below the
                                baseline.
                              items:
                                description: Hold is a reason not to lower a request.
                                type: string
                              type: array
                            next:
                              description: Next is the request after one step towards
                                the target.
                              format: int64
                              type: integer
                            oomFloor:
                              description: OOMFloor is the least request that an OOM
                                bump allows.
                              format: int64
                              type: integer
                            original:
                              description: Original is the request that the workload's
                                owner gave it.
                              format: int64
                              type: integer
                            parameters:
                              description: Parameters are the settings that a derivation
                                used.
                              properties:
                                allowDecrease:
                                  type: boolean
                                burstSensitivity:
                                  format: int64
                                  type: integer
                                burstWithinPeak:
                                  description: BurstWithinPeak stops the burst step
                                    at the peak with its overhead.
                                  type: boolean
                                fromCpuRatio:
                                  description: FromCPURatio is memory in GiB per core,
                                    where memory follows CPU.
                                  format: int64
                                  type: integer
                                fullConfidenceRuns:
                                  description: |-
                                    FullConfidenceRuns is how many finished runs of a Job give full confidence.
                                    Where it is absent, only time and samples count.
                                  format: int64
                                  type: integer
                                maxAllowed:
                                  description: MaxAllowed is absent for no ceiling.
                                  format: int64
                                  type: integer
                                maxDecrease:
                                  description: MaxDecrease caps a step down, as a
                                    share of the baseline. It is 0 for no cap.
                                  format: int64
                                  type: integer
                                maxIncrease:
                                  description: MaxIncrease caps a step up, as a share
                                    of the baseline. It is 0 for no cap.
                                  format: int64
                                  type: integer
                                minAllowed:
                                  format: int64
                                  type: integer
                                minimumDataPoints:
                                  description: |-
                                    MinimumDataPoints is how many samples are needed, at first and after a
                                    raise of the template.
                                  format: int64
                                  type: integer
                                minimumHistorySeconds:
                                  description: |-
                                    MinimumHistorySeconds is what usage must cover before a decrease. Where it is
                                    absent, so is the first week's floor.
                                  format: int64
                                  type: integer
                                overhead:
                                  description: 'Overhead is the share that is added:
                                    200000 is 20%.'
                                  format: int64
                                  type: integer
                                percentile:
                                  format: int32
                                  type: integer
                                risk:
                                  description: Risk is set where the estimator is
                                    Adaptive, which has no percentile.
                                  enum:
                                  - Low
                                  - Moderate
                                  type: string
                                surgePercentile:
                                  format: int32
                                  type: integer
                                surgeTrigger:
                                  description: SurgeTrigger is absent where surge
                                    is off.
                                  format: int64
                                  type: integer
                              required:
                              - allowDecrease
                              - maxDecrease
                              - maxIncrease
                              - minimumDataPoints
                              - percentile
                              type: object
                            restraint:
                              description: Restraint is the rule that keeps Next from
                                Target, if one does.
                              type: string
                            risenFrom:
                              description: |-
                                RisenFrom is the request from which the agent itself raised the baseline. It may
                                fall back to that even where allowDecrease is false.
                              format: int64
                              type: integer
                            steps:
                              items:
                                description: |-
                                  Step is one link of the chain. Before and After are rounded up; the chain
                                  carries the fraction on to the bounds.
                                properties:
                                  after:
                                    format: int64
                                    type: integer
                                  before:
                                    format: int64
                                    type: integer
                                  factor:
                                    description: Factor is what the step multiplied
                                      by, if it is that kind of step.
                                    format: int64
                                    type: integer
                                  name:
                                    description: StepName identifies a step.
                                    type: string
                                  note:
                                    description: Note says in a few words what the
                                      step did.
                                    type: string
                                required:
                                - after
                                - before
                                - name
                                type: object
                              type: array
                            target:
                              description: Target is the request that usage calls
                                for, within the bounds.
                              format: int64
                              type: integer
                            uncapped:
                              description: 'Uncapped is Next without the step cap:
                                what diffs and exports carry.'
                              format: int64
                              type: integer
                            watchedAWeek:
                              description: WatchedAWeek is set when the agent has
                                watched the workload for a week.
                              type: boolean
                          required:
                          - confidence
                          - next
                          - parameters
                          - steps
                          - target
                          - uncapped
                          type: object
                        memory:
                          description: Derivation is the way from one resource's usage
                            to its request.
                          properties:
                            backUp:
                              description: |-
                                BackUp is the request to return to at once, because usage stays above a
                                baseline that is below the original. Next is no less.
                              format: int64
                              type: integer
                            baseline:
                              description: Baseline is the request that the step cap
                                starts from.
                              format: int64
                              type: integer
                            bound:
                              description: Bound is the bound that set Target, if
                                one did.
                              type: string
                            confidence:
                              description: Confidence grows with the history, from
                                0 to 1000000.
                              format: int64
                              type: integer
                            holds:
                              description: Holds are the reasons not to go below the
                                baseline.
                              items:
                                description: Hold is a reason not to lower a request.
                                type: string
                              type: array
                            next:
                              description: Next is the request after one step towards
                                the target.
                              format: int64
                              type: integer
                            oomFloor:
                              description: OOMFloor is the least request that an OOM
                                bump allows.
                              format: int64
                              type: integer
                            original:
                              description: Original is the request that the workload's
                                owner gave it.
                              format: int64
                              type: integer
                            parameters:
                              description: Parameters are the settings that a derivation
                                used.
                              properties:
                                allowDecrease:
                                  type: boolean
                                burstSensitivity:
                                  format: int64
                                  type: integer
                                burstWithinPeak:
                                  description: BurstWithinPeak stops the burst step
                                    at the peak with its overhead.
                                  type: boolean
                                fromCpuRatio:
                                  description: FromCPURatio is memory in GiB per core,
                                    where memory follows CPU.
                                  format: int64
                                  type: integer
                                fullConfidenceRuns:
                                  description: |-
                                    FullConfidenceRuns is how many finished runs of a Job give full confidence.
                                    Where it is absent, only time and samples count.
                                  format: int64
                                  type: integer
                                maxAllowed:
                                  description: MaxAllowed is absent for no ceiling.
                                  format: int64
                                  type: integer
                                maxDecrease:
                                  description: MaxDecrease caps a step down, as a
                                    share of the baseline. It is 0 for no cap.
                                  format: int64
                                  type: integer
                                maxIncrease:
                                  description: MaxIncrease caps a step up, as a share
                                    of the baseline. It is 0 for no cap.
                                  format: int64
                                  type: integer
                                minAllowed:
                                  format: int64
                                  type: integer
                                minimumDataPoints:
                                  description: |-
                                    MinimumDataPoints is how many samples are needed, at first and after a
                                    raise of the template.
                                  format: int64
                                  type: integer
                                minimumHistorySeconds:
                                  description: |-
                                    MinimumHistorySeconds is what usage must cover before a decrease. Where it is
                                    absent, so is the first week's floor.
                                  format: int64
                                  type: integer
                                overhead:
                                  description: 'Overhead is the share that is added:
                                    200000 is 20%.'
                                  format: int64
                                  type: integer
                                percentile:
                                  format: int32
                                  type: integer
                                risk:
                                  description: Risk is set where the estimator is
                                    Adaptive, which has no percentile.
                                  enum:
                                  - Low
                                  - Moderate
                                  type: string
                                surgePercentile:
                                  format: int32
                                  type: integer
                                surgeTrigger:
                                  description: SurgeTrigger is absent where surge
                                    is off.
                                  format: int64
                                  type: integer
                              required:
                              - allowDecrease
                              - maxDecrease
                              - maxIncrease
                              - minimumDataPoints
                              - percentile
                              type: object
                            restraint:
                              description: Restraint is the rule that keeps Next from
                                Target, if one does.
                              type: string
                            risenFrom:
                              description: |-
                                RisenFrom is the request from which the agent itself raised the baseline. It may
                                fall back to that even where allowDecrease is false.
                              format: int64
                              type: integer
                            steps:
                              items:
                                description: |-
                                  Step is one link of the chain. Before and After are rounded up; the chain
                                  carries the fraction on to the bounds.
                                properties:
                                  after:
                                    format: int64
                                    type: integer
                                  before:
                                    format: int64
                                    type: integer
                                  factor:
                                    description: Factor is what the step multiplied
                                      by, if it is that kind of step.
                                    format: int64
                                    type: integer
                                  name:
                                    description: StepName identifies a step.
                                    type: string
                                  note:
                                    description: Note says in a few words what the
                                      step did.
                                    type: string
                                required:
                                - after
                                - before
                                - name
                                type: object
                              type: array
                            target:
                              description: Target is the request that usage calls
                                for, within the bounds.
                              format: int64
                              type: integer
                            uncapped:
                              description: 'Uncapped is Next without the step cap:
                                what diffs and exports carry.'
                              format: int64
                              type: integer
                            watchedAWeek:
                              description: WatchedAWeek is set when the agent has
                                watched the workload for a week.
                              type: boolean
                          required:
                          - confidence
                          - next
                          - parameters
                          - steps
                          - target
                          - uncapped
                          type: object
                        name:
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  digest:
                    description: Digest covers the inputs, so that an edit shows even
                      if it changes no result.
                    type: string
                  evidence:
                    description: |-
                      Evidence is everything that a recommendation needs to know about usage.
                      Amounts are millicores and bytes; ratios are parts per million.
                    properties:
                      capped:
                        description: Capped is set when series were dropped at the
                          series cap.
                        type: boolean
                      containers:
                        description: Containers is sorted by name.
                        items:
                          description: ContainerEvidence is one container's usage.
                          properties:
                            cpu:
                              description: Usage summarizes one resource's samples.
                              properties:
                                busiestHour:
                                  description: BusiestHour holds, for each percentile,
                                    the highest of the 24 hours of the day (UTC).
                                  properties:
                                    p50:
                                      format: int64
                                      type: integer
                                    p90:
                                      format: int64
                                      type: integer
                                    p95:
                                      format: int64
                                      type: integer
                                    p99:
                                      format: int64
                                      type: integer
                                  required:
                                  - p50
                                  - p90
                                  - p95
                                  - p99
                                  type: object
                                coverage:
                                  description: Coverage says how much time the samples
                                    stand for.
                                  properties:
                                    runs:
                                      description: Runs counts the finished runs of
                                        a workload whose pods run to completion.
                                      format: int64
                                      type: integer
                                    seconds:
                                      description: |-
                                        Seconds is the longest time, from one sample to another, with samples in four
                                        fifths of the steps in which the workload had a pod. For Jobs it is the time
                                        that has samples.
                                      format: int64
                                      type: integer
                                    stale:
                                      description: Stale is set when the samples have
                                        stopped, though the workload had a pod.
                                      type: boolean
                                    wholeWindow:
                                      description: WholeWindow is set when that is
                                        all of the window.
                                      type: boolean
                                  required:
                                  - seconds
                                  type: object
                                digest:
                                  description: Digest identifies the samples.
                                  type: string
                                forecasts:
                                  description: Forecasts holds one forecast for each
                                    risk at which Adaptive is used.
                                  items:
                                    description: |-
                                      Forecast says how likely each level of usage is in the coming hours, for the
                                      Adaptive estimator. Levels are rungs of a ladder: rung n is 1.03^n millicores or Mi.
                                    properties:
                                      fit:
                                        description: Fit numbers the constants that
                                          gave the weights, and that price them.
                                        format: int32
                                        type: integer
                                      lowest:
                                        description: Lowest is the rung of the first
                                          weight.
                                        format: int32
                                        type: integer
                                      risk:
                                        description: Risk is the setting that the
                                          past hours were weighed for.
                                        enum:
                                        - Low
                                        - Moderate
                                        type: string
                                      tail:
                                        description: Tail is the share of a level's
                                          weight that still threatens one rung higher.
                                        format: int64
                                        type: integer
                                      usual:
                                        description: Usual is the mean of the hours'
                                          peaks.
                                        format: int64
                                        type: integer
                                      weights:
                                        description: Weights holds the share of each
                                          rung from Lowest up, in parts per million.
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                    required:
                                    - lowest
                                    - risk
                                    - tail
                                    - usual
                                    - weights
                                    type: object
                                  type: array
                                given:
                                  description: Given is a size that the backend itself
                                    recommends, as a VPA does.
                                  format: int64
                                  type: integer
                                impossible:
                                  description: Impossible counts the samples that
                                    were dropped as larger than any node.
                                  format: int64
                                  type: integer
                                killedAt:
                                  description: KilledAt is the last step in which
                                    the backend counted an OOM kill.
                                  format: date-time
                                  type: string
                                latest:
                                  description: Latest holds the last two steps, if
                                    both have a sample.
                                  properties:
                                    high:
                                      format: int64
                                      type: integer
                                    low:
                                      format: int64
                                      type: integer
                                  required:
                                  - high
                                  - low
                                  type: object
                                newest:
                                  description: Newest is the time of the last sample.
                                  format: date-time
                                  type: string
                                noStart:
                                  description: NoStart is set when no sample is known
                                    to be of a container's first minutes.
                                  type: boolean
                                oldest:
                                  description: Oldest is the time of the first sample.
                                  format: date-time
                                  type: string
                                peak:
                                  description: Peak is the largest sample, apart from
                                    those of a container's first minutes.
                                  format: int64
                                  type: integer
                                podPeak:
                                  description: PodPeak is the largest sample of any
                                    one pod, where pods are averaged.
                                  format: int64
                                  type: integer
                                points:
                                  description: Points counts the steps that have a
                                    sample, from however many pods.
                                  format: int64
                                  type: integer
                                pointsSinceEdit:
                                  description: PointsSinceEdit counts the samples
                                    since someone raised the template's request.
                                  format: int64
                                  type: integer
                                skew:
                                  description: Skew is set when, at a step in the
                                    last hour, one pod used far more than the others.
                                  properties:
                                    busiest:
                                      description: Busiest is that pod's usage.
                                      format: int64
                                      type: integer
                                    pod:
                                      description: Pod names the busiest.
                                      type: string
                                    pods:
                                      description: Pods counts the pods that were
                                        compared.
                                      format: int64
                                      type: integer
                                    typical:
                                      description: Typical is the median pod's usage.
                                      format: int64
                                      type: integer
                                  required:
                                  - busiest
                                  - pod
                                  - pods
                                  - typical
                                  type: object
                                startPeak:
                                  description: |-
                                    StartPeak is the largest sample of a container's first minutes, which may
                                    lie before the window.
                                  format: int64
                                  type: integer
                                startupExcluded:
                                  description: StartupExcluded counts the samples
                                    that were left out as a pod's startup.
                                  format: int64
                                  type: integer
                                starvedAt:
                                  description: StarvedAt is the end of the last hour
                                    in which the container was starved of CPU.
                                  format: date-time
                                  type: string
                                surge:
                                  description: Surge summarizes the short window,
                                    where one is configured.
                                  properties:
                                    percentiles:
                                      description: Percentiles holds every percentile
                                        that a policy can choose.
                                      properties:
                                        p50:
                                          format: int64
                                          type: integer
                                        p90:
                                          format: int64
                                          type: integer
                                        p95:
                                          format: int64
                                          type: integer
                                        p99:
                                          format: int64
                                          type: integer
                                      required:
                                      - p50
                                      - p90
                                      - p95
                                      - p99
                                      type: object
                                    points:
                                      description: Points counts the samples in the
                                        short window.
                                      format: int64
                                      type: integer
                                    steps:
                                      description: Steps counts the samples that it
                                        could hold.
                                      format: int64
                                      type: integer
                                  required:
                                  - percentiles
                                  - points
                                  - steps
                                  type: object
                                throttled:
                                  description: Throttled is the recent share of CPU
                                    periods that were throttled, in the worst pod.
                                  format: int64
                                  type: integer
                                throttledAt:
                                  description: ThrottledAt is the end of the last
                                    hour in which it was throttled most of the time.
                                  format: date-time
                                  type: string
                                tooShort:
                                  description: TooShort is set when runs end too soon
                                    for their samples to show their usage.
                                  type: boolean
                                window:
                                  description: Window holds the percentiles of all
                                    samples.
                                  properties:
                                    p50:
                                      format: int64
                                      type: integer
                                    p90:
                                      format: int64
                                      type: integer
                                    p95:
                                      format: int64
                                      type: integer
                                    p99:
                                      format: int64
                                      type: integer
                                  required:
                                  - p50
                                  - p90
                                  - p95
                                  - p99
                                  type: object
                              required:
                              - busiestHour
                              - digest
                              - newest
                              - oldest
                              - peak
                              - points
                              - window
                              type: object
                            memory:
                              description: Usage summarizes one resource's samples.
                              properties:
                                busiestHour:
                                  description: BusiestHour holds, for each percentile,
                                    the highest of the 24 hours of the day (UTC).
                                  properties:
                                    p50:
                                      format: int64
                                      type: integer
                                    p90:
                                      format: int64
                                      type: integer
                                    p95:
                                      format: int64
                                      type: integer
                                    p99:
                                      format: int64
                                      type: integer
                                  required:
                                  - p50
                                  - p90
                                  - p95
                                  - p99
                                  type: object
                                coverage:
                                  description: Coverage says how much time the samples
                                    stand for.
                                  properties:
                                    runs:
                                      description: Runs counts the finished runs of
                                        a workload whose pods run to completion.
                                      format: int64
                                      type: integer
                                    seconds:
                                      description: |-
                                        Seconds is the longest time, from one sample to another, with samples in four
                                        fifths of the steps in which the workload had a pod. For Jobs it is the time
                                        that has samples.
                                      format: int64
                                      type: integer
                                    stale:
                                      description: Stale is set when the samples have
                                        stopped, though the workload had a pod.
                                      type: boolean
                                    wholeWindow:
                                      description: WholeWindow is set when that is
                                        all of the window.
                                      type: boolean
                                  required:
                                  - seconds
                                  type: object
                                digest:
                                  description: Digest identifies the samples.
                                  type: string
                                forecasts:
                                  description: Forecasts holds one forecast for each
                                    risk at which Adaptive is used.
                                  items:
                                    description: |-
                                      Forecast says how likely each level of usage is in the coming hours, for the
                                      Adaptive estimator. Levels are rungs of a ladder: rung n is 1.03^n millicores or Mi.
                                    properties:
                                      fit:
                                        description: Fit numbers the constants that
                                          gave the weights, and that price them.
                                        format: int32
                                        type: integer
                                      lowest:
                                        description: Lowest is the rung of the first
                                          weight.
                                        format: int32
                                        type: integer
                                      risk:
                                        description: Risk is the setting that the
                                          past hours were weighed for.
                                        enum:
                                        - Low
                                        - Moderate
                                        type: string
                                      tail:
                                        description: Tail is the share of a level's
                                          weight that still threatens one rung higher.
                                        format: int64
                                        type: integer
                                      usual:
                                        description: Usual is the mean of the hours'
                                          peaks.
                                        format: int64
                                        type: integer
                                      weights:
                                        description: Weights holds the share of each
                                          rung from Lowest up, in parts per million.
                                        items:
                                          format: int32
                                          type: integer
                                        type: array
                                    required:
                                    - lowest
                                    - risk
                                    - tail
                                    - usual
                                    - weights
                                    type: object
                                  type: array
                                given:
                                  description: Given is a size that the backend itself
                                    recommends, as a VPA does.
                                  format: int64
                                  type: integer
                                impossible:
                                  description: Impossible counts the samples that
                                    were dropped as larger than any node.
                                  format: int64
                                  type: integer
                                killedAt:
                                  description: KilledAt is the last step in which
                                    the backend counted an OOM kill.
                                  format: date-time
                                  type: string
                                latest:
                                  description: Latest holds the last two steps, if
                                    both have a sample.
                                  properties:
                                    high:
                                      format: int64
                                      type: integer
                                    low:
                                      format: int64
                                      type: integer
                                  required:
                                  - high
                                  - low
                                  type: object
                                newest:
                                  description: Newest is the time of the last sample.
                                  format: date-time
                                  type: string
                                noStart:
                                  description: NoStart is set when no sample is known
                                    to be of a container's first minutes.
                                  type: boolean
                                oldest:
                                  description: Oldest is the time of the first sample.
                                  format: date-time
                                  type: string
                                peak:
                                  description: Peak is the largest sample, apart from
                                    those of a container's first minutes.
                                  format: int64
                                  type: integer
                                podPeak:
                                  description: PodPeak is the largest sample of any
                                    one pod, where pods are averaged.
                                  format: int64
                                  type: integer
                                points:
                                  description: Points counts the steps that have a
                                    sample, from however many pods.
                                  format: int64
                                  type: integer
                                pointsSinceEdit:
                                  description: PointsSinceEdit counts the samples
                                    since someone raised the template's request.
                                  format: int64
                                  type: integer
                                skew:
                                  description: Skew is set when, at a step in the
                                    last hour, one pod used far more than the others.
                                  properties:
                                    busiest:
                                      description: Busiest is that pod's usage.
                                      format: int64
                                      type: integer
                                    pod:
                                      description: Pod names the busiest.
                                      type: string
                                    pods:
                                      description: Pods counts the pods that were
                                        compared.
                                      format: int64
                                      type: integer
                                    typical:
                                      description: Typical is the median pod's usage.
                                      format: int64
                                      type: integer
                                  required:
                                  - busiest
                                  - pod
                                  - pods
                                  - typical
                                  type: object
                                startPeak:
                                  description: |-
                                    StartPeak is the largest sample of a container's first minutes, which may
                                    lie before the window.
                                  format: int64
                                  type: integer
                                startupExcluded:
                                  description: StartupExcluded counts the samples
                                    that were left out as a pod's startup.
                                  format: int64
                                  type: integer
                                starvedAt:
                                  description: StarvedAt is the end of the last hour
                                    in which the container was starved of CPU.
                                  format: date-time
                                  type: string
                                surge:
                                  description: Surge summarizes the short window,
                                    where one is configured.
                                  properties:
                                    percentiles:
                                      description: Percentiles holds every percentile
                                        that a policy can choose.
                                      properties:
                                        p50:
                                          format: int64
                                          type: integer
                                        p90:
                                          format: int64
                                          type: integer
                                        p95:
                                          format: int64
                                          type: integer
                                        p99:
                                          format: int64
                                          type: integer
                                      required:
                                      - p50
                                      - p90
                                      - p95
                                      - p99
                                      type: object
                                    points:
                                      description: Points counts the samples in the
                                        short window.
                                      format: int64
                                      type: integer
                                    steps:
                                      description: Steps counts the samples that it
                                        could hold.
                                      format: int64
                                      type: integer
                                  required:
                                  - percentiles
                                  - points
                                  - steps
                                  type: object
                                throttled:
                                  description: Throttled is the recent share of CPU
                                    periods that were throttled, in the worst pod.
                                  format: int64
                                  type: integer
                                throttledAt:
                                  description: ThrottledAt is the end of the last
                                    hour in which it was throttled most of the time.
                                  format: date-time
                                  type: string
                                tooShort:
                                  description: TooShort is set when runs end too soon
                                    for their samples to show their usage.
                                  type: boolean
                                window:
                                  description: Window holds the percentiles of all
                                    samples.
                                  properties:
                                    p50:
                                      format: int64
                                      type: integer
                                    p90:
                                      format: int64
                                      type: integer
                                    p95:
                                      format: int64
                                      type: integer
                                    p99:
                                      format: int64
                                      type: integer
                                  required:
                                  - p50
                                  - p90
                                  - p95
                                  - p99
                                  type: object
                              required:
                              - busiestHour
                              - digest
                              - newest
                              - oldest
                              - peak
                              - points
                              - window
                              type: object
                            name:
                              type: string
                            sparseCpu:
                              description: |-
                                SparseCPU is set when memory has samples where CPU mostly has none, as
                                when scrapes are too far apart for the rate window.
                              type: boolean
                            zeroCpu:
                              description: ZeroCPU is set when most CPU samples are
                                exactly zero, which is no evidence.
                              type: boolean
                          required:
                          - name
                          type: object
                        type: array
                      meanPodsMilli:
                        description: MeanPods is how many pods ran on average, in
                          thousandths. Only prices depend on it.
                        format: int64
                        type: integer
                      partial:
                        description: Partial is set when the backend said that data
                          may be missing.
                        type: boolean
                      peakPods:
                        description: PeakPods is the most pods that ran at a full
                          hour. A plan for nodes keeps room for them.
                        format: int64
                        type: integer
                      query:
                        description: Query says what was asked, and of whom.
                        properties:
                          address:
                            description: Address identifies the backend, without credentials.
                            type: string
                          backend:
                            description: Backend is prometheus, datadog, cloudwatch
                              or vpa.
                            type: string
                          cpu:
                            description: CPU is a query that returns this workload's
                              CPU samples.
                            type: string
                          end:
                            description: End is the last step of the range.
                            format: date-time
                            type: string
                          memory:
                            description: Memory is a query that returns this workload's
                              memory samples.
                            type: string
                          start:
                            description: Start is the first step of the range.
                            format: date-time
                            type: string
                          stepSeconds:
                            description: StepSeconds is the distance between samples.
                            format: int64
                            type: integer
                        required:
                        - backend
                        - end
                        - start
                        - stepSeconds
                        type: object
                      warnings:
                        description: Warnings are the backend's notices.
                        items:
                          type: string
                        type: array
                    required:
                    - query
                    type: object
                required:
                - algorithm
                - digest
                - evidence
                type: object
              savings:
                description: Savings is what the suggested sizes would change, over
                  all replicas.
                properties:
                  billing:
                    description: Billing is set where the provider bills by the pod.
                      The monthly figures follow its sizes.
                    type: string
                  cpuIncrease:
                    type: string
                  cpuReduction:
                    type: string
                  cpuTotal:
                    description: CPUTotal is what the pods request now.
                    type: string
                  idle:
                    description: Idle is set for a Job or CronJob with no pod. Its
                      amounts are one run's, and count in no total.
                    type: boolean
                  meanCostMicros:
                    description: |-
                      MeanCostMicros is set where the money is for the pods that ran over the window,
                      since today's are more or fewer. It is what their requests cost in a month.
                    format: int64
                    type: integer
                  memoryIncrease:
                    type: string
                  memoryReduction:
                    type: string
                  memoryTotal:
                    description: MemoryTotal is what the pods request now.
                    type: string
                  monthlyIncreaseMicros:
                    description: MonthlyIncreaseMicros prices the increases, in millionths
                      of a dollar.
                    format: int64
                    type: integer
                  monthlySavingsMicros:
                    description: MonthlySavingsMicros prices the reductions, in millionths
                      of a dollar.
                    format: int64
                    type: integer
                  note:
                    description: Note says what keeps a smaller request from being
                      a saving.
                    type: string
                type: object
              state:
                description: State is what the agent must remember.
                properties:
                  accepted:
                    description: Accepted is the last size that passed observation.
                    properties:
                      change:
                        description: Change is the number of the change that proved
                          it.
                        format: int64
                        type: integer
                      previous:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: Previous is the size before that change.
                        type: object
                      sizes:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: Sizes holds the values that the agent controls.
                        type: object
                    required:
                    - change
                    type: object
                  backUps:
                    description: BackUps lists the requests that went back up in the
                      last two days.
                    items:
                      description: BackUp is the return of a lowered request that
                        usage had outgrown.
                      properties:
                        at:
                          format: date-time
                          type: string
                        change:
                          description: Change is the number of its row in the history.
                          format: int64
                          type: integer
                        container:
                          type: string
                        request:
                          description: Request is what it went up to, in millicores
                            or bytes.
                          format: int64
                          type: integer
                        resource:
                          description: ResourceName is the name identifying various
                            resources in a ResourceList.
                          type: string
                      required:
                      - at
                      - change
                      - container
                      - request
                      - resource
                      type: object
                    type: array
                  blindSince:
                    description: BlindSince is since when neither the watch nor a
                      policy that resizes has had metrics for the lowered pods.
                    format: date-time
                    type: string
                  brake:
                    description: Brake is the workload's part in the bounds on decreases.
                    properties:
                      harmedAt:
                        description: HarmedAt is when the workload was last harmed
                          while it was lowered.
                        format: date-time
                        type: string
                      lowered:
                        description: Lowered is set while a container has less than
                          its original size.
                        type: boolean
                      place:
                        description: Place is set while the workload counts against
                          --max-concurrent-decreases.
                        type: string
                      resumedAt:
                        description: ResumedAt is the time in a request to resume
                          decreases, for a day.
                        format: date-time
                        type: string
                      stop:
                        description: Stop is the stop in force in the workload's namespace.
                        properties:
                          everywhere:
                            description: Everywhere is for harm in several namespaces.
                            format: date-time
                            type: string
                          namespace:
                            description: Namespace is for harm in the workload's own
                              namespace.
                            format: date-time
                            type: string
                        type: object
                      waiting:
                        description: Waiting is set while a decrease waits for a place.
                        type: boolean
                    type: object
                  consecutiveReverts:
                    description: ConsecutiveReverts doubles the cooldown, up to four
                      times.
                    format: int32
                    type: integer
                  contests:
                    description: FieldConflicts lists what other writers have undone.
                    items:
                      description: FieldConflict counts the times that another writer
                        undid the agent's work.
                      properties:
                        at:
                          description: At is when the latest one was noticed.
                          format: date-time
                          type: string
                        manager:
                          description: Manager is the other writer's field manager.
                          type: string
                        over:
                          description: ConflictTarget is something that another writer
                            can undo.
                          type: string
                        rounds:
                          format: int32
                          type: integer
                        standing:
                          description: Active is set until the agent's value is back.
                          type: boolean
                      required:
                      - at
                      - over
                      - rounds
                      type: object
                    type: array
                  eviction:
                    description: Eviction is the last pod evicted in place of a resize.
                    properties:
                      at:
                        format: date-time
                        type: string
                      done:
                        description: Done is set once the pod was seen to go.
                        type: boolean
                      from:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: From is the size that the pod had.
                        type: object
                      fruitless:
                        description: ReplacementUnchanged is set when the replacement
                          came back at the old size.
                        type: boolean
                      id:
                        description: ID is the number of its row in the history.
                        format: int64
                        type: integer
                      pod:
                        type: string
                      pods:
                        description: Pods counts the live pods before an eviction
                          for an undo.
                        format: int32
                        type: integer
                      to:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: To is the size that its replacement should have.
                        type: object
                      uid:
                        type: string
                    required:
                    - at
                    - id
                    - pod
                    - uid
                    type: object
                  harmedSizes:
                    description: |-
                      HarmedSizes holds, for each container and resource, the largest size below the
                      original that did harm.
                    items:
                      description: |-
                        HarmedSize is a size below the original at which a container came to harm. It and
                        smaller ones are not tried again. Amounts are millicores or bytes.
                      properties:
                        at:
                          description: At is when it was noticed. The resource stays
                            at its original size for two days from then.
                          format: date-time
                          type: string
                        change:
                          description: Change is the number of the put-back in the
                            history.
                          format: int64
                          type: integer
                        container:
                          type: string
                        detail:
                          type: string
                        harm:
                          description: 'Harm is a reason to revert: oomkill, restart,
                            notready, throttle, starvation or slo:NAME.'
                          type: string
                        lifted:
                          description: Lifted is set when a person asks to retry it.
                            The entry stays, so that the same harm is not counted
                            again.
                          type: boolean
                        limit:
                          format: int64
                          type: integer
                        needed:
                          description: |-
                            Needed is the peak usage in the window at the end of the two days, with a tenth to spare. The values
                            that did harm do not go below it: the harmed container's own samples could not show its need.
                          format: int64
                          type: integer
                        pod:
                          description: Pod is the pod that showed it, and Detail says
                            how.
                          type: string
                        request:
                          description: Request and Limit are zero where the value
                            was not below the original, or cannot have caused the
                            harm.
                          format: int64
                          type: integer
                        resource:
                          description: ResourceName is the name identifying various
                            resources in a ResourceList.
                          type: string
                      required:
                      - at
                      - change
                      - container
                      - harm
                      - pod
                      - resource
                      type: object
                    type: array
                  hpaTargets:
                    description: HPATargets holds the utilization targets that follow
                      the requests.
                    items:
                      description: |-
                        HPATarget is a utilization target that the agent keeps in step with the
                        request. Requests are in millicores or bytes.
                      properties:
                        adding:
                          description: Adding lists the new containers whose requests
                            are being added to the base.
                          items:
                            type: string
                          type: array
                        container:
                          description: Container is set for a ContainerResource metric.
                          type: string
                        disputedAt:
                          description: |-
                            DisputedAt is when Undone last changed. It is dropped a cooldown after the
                            agent's target has returned.
                          format: date-time
                          type: string
                        hpa:
                          description: HPA is the autoscaler's name.
                          type: string
                        originalPercent:
                          description: |-
                            OriginalPercent and OriginalRequest copy the base in the HPA's annotations.
                            They stand in for it until it is stored, and if the HPA is replaced.
                          format: int32
                          type: integer
                        originalRequest:
                          format: int64
                          type: integer
                        percent:
                          description: Percent is the HPA's target, and Wanted the
                            one that Request calls for.
                          format: int32
                          type: integer
                        previous:
                          format: int32
                          type: integer
                        request:
                          description: Request is what the HPA divides usage by, as
                            a mean over the pods.
                          format: int64
                          type: integer
                        resource:
                          description: ResourceName is the name identifying various
                            resources in a ResourceList.
                          type: string
                        settled:
                          description: |-
                            Settled is the target when the pods were last at rest, and Previous the one
                            before that.
                          format: int32
                          type: integer
                        stored:
                          description: Stored is set while the HPA holds the base.
                          type: boolean
                        undone:
                          description: Undone is set while the HPA has an earlier
                            target that another writer put back.
                          type: boolean
                        wanted:
                          format: int32
                          type: integer
                      required:
                      - hpa
                      - originalPercent
                      - originalRequest
                      - percent
                      - request
                      - resource
                      - settled
                      - wanted
                      type: object
                    type: array
                  idleSince:
                    description: IdleSince is since when a pool's record has had no
                      pod.
                    format: date-time
                    type: string
                  kills:
                    description: Kills holds each container's last OOM kill within
                      the history window.
                    items:
                      description: Kill is an OOM kill in a container.
                      properties:
                        at:
                          format: date-time
                          type: string
                        container:
                          type: string
                      required:
                      - at
                      - container
                      type: object
                    type: array
                  lastChangeAt:
                    description: LastChangeAt is when the cooldown began.
                    format: date-time
                    type: string
                  lastID:
                    description: LastID is the number of the newest change.
                    format: int64
                    type: integer
                  lastRequest:
                    description: LastRequest is the newest undo or resume that was
                      carried out.
                    properties:
                      at:
                        description: At is the time as the request gives it.
                        type: string
                      onWorkload:
                        description: OnWorkload is set if the request was in the workload's
                          AttuneRequest.
                        type: boolean
                      policyUID:
                        description: PolicyUID is empty if OnWorkload is set.
                        type: string
                    required:
                    - at
                    - policyUID
                    type: object
                  manualRaises:
                    description: |-
                      ManualRaises lists the raises in the template that are still held. Those in a
                      pod are in its annotations.
                    items:
                      description: |-
                        ManualRaise is an increase of a container's request or limit that the agent did not
                        make. It is not lowered for updateStrategy.manualRaiseHold.
                      properties:
                        at:
                          description: At is when the hold began.
                          format: date-time
                          type: string
                        container:
                          type: string
                        from:
                          description: From holds the resource's values before the
                            raise, and To what is left of it.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        resource:
                          description: ResourceName is the name identifying various
                            resources in a ResourceList.
                          type: string
                        to:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                      required:
                      - at
                      - container
                      - resource
                      type: object
                    type: array
                  oomBumps:
                    description: OOMBumps holds the memory floors that OOM kills have
                      set.
                    items:
                      description: OOMFloor is the memory that a container keeps after
                        an OOM kill.
                      properties:
                        capped:
                          description: Capped is set when a kill came after the last
                            allowed bump.
                          type: boolean
                        change:
                          description: Change is the number of the latest bump.
                          format: int64
                          type: integer
                        container:
                          type: string
                        count:
                          description: Count is the number of bumps in this streak.
                          format: int32
                          type: integer
                        holdUntil:
                          format: date-time
                          type: string
                        killedAt:
                          description: KilledAt is the time of the last kill that
                            was counted.
                          format: date-time
                          type: string
                        limit:
                          description: Limit is the least limit, where the limit is
                            controlled.
                          type: string
                        origin:
                          description: Origin is the request before the first.
                          type: string
                        request:
                          description: Request is the least request until HoldUntil.
                          type: string
                        restarts:
                          description: Restarts is the container's restart count at
                            that kill.
                          format: int32
                          type: integer
                      required:
                      - change
                      - container
                      - count
                      - holdUntil
                      - killedAt
                      - origin
                      - request
                      type: object
                    type: array
                  open:
                    description: Open is the change under way.
                    properties:
                      applied:
                        description: Applied is the most pods that were seen with
                          the new size.
                        format: int32
                        type: integer
                      canary:
                        description: Canary is set for a change that starts on a few
                          pods.
                        properties:
                          pods:
                            description: Pods is the cohort.
                            items:
                              type: string
                            type: array
                          policyGeneration:
                            description: PolicyGeneration restarts the canary when
                              it changes.
                            format: int64
                            type: integer
                          promoted:
                            description: Promoted opens the change to all pods.
                            type: boolean
                          startedAt:
                            description: StartedAt is when the cohort's observation
                              began.
                            format: date-time
                            type: string
                        required:
                        - policyGeneration
                        - startedAt
                        type: object
                      cause:
                        description: ChangeCause is why a change was made.
                        type: string
                      from:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: Sizes holds a Size for each container, by name.
                        type: object
                      id:
                        format: int64
                        type: integer
                      openedAt:
                        format: date-time
                        type: string
                      passed:
                        description: Passed is the most pods that were seen to have
                          passed observation.
                        format: int32
                        type: integer
                      to:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: Sizes holds a Size for each container, by name.
                        type: object
                    required:
                    - cause
                    - id
                    - openedAt
                    type: object
                  original:
                    additionalProperties:
                      description: Size is one container's CPU and memory. Zero means
                        not set.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    description: |-
                      Original is what the workload's owner last gave each container, never counting
                      the agent's own writes.
                    type: object
                  orphan:
                    description: Orphan is set while no policy has the workload.
                    properties:
                      absentSince:
                        description: AbsentSince is since when the workload has been
                          gone.
                        format: date-time
                        type: string
                      changed:
                        description: Changed is set if the agent has changed the workload's
                          pods or template.
                        type: boolean
                      restoredAt:
                        description: RestoredAt is since when they have had their
                          original size again.
                        format: date-time
                        type: string
                      since:
                        description: Since is when the agent first saw it without
                          a policy.
                        format: date-time
                        type: string
                      until:
                        description: Until is when the record is deleted. It is absent
                          while a size is still the agent's.
                        format: date-time
                        type: string
                    required:
                    - since
                    type: object
                  outcomes:
                    description: Outcomes holds how the last five changes ended, oldest
                      first.
                    items:
                      description: Outcome is how one change ended.
                      properties:
                        harm:
                          description: 'Harm is a reason to revert: oomkill, restart,
                            notready, throttle, starvation or slo:NAME.'
                          type: string
                        result:
                          description: Result is how a change ended.
                          type: string
                      required:
                      - result
                      type: object
                    type: array
                  partitions:
                    description: Partitions lists, in a main record, the node pools
                      that have a record of their own.
                    items:
                      description: Partition is the pods of a workload that run in
                        one node pool.
                      properties:
                        nodeLabel:
                          description: NodeLabel is groupBy.nodeLabel. It is empty
                            where the providers' labels name the pools.
                          type: string
                        pool:
                          description: Pool is the label's value, or "(none)" for
                            the nodes without it.
                          type: string
                      required:
                      - pool
                      type: object
                    type: array
                  paused:
                    description: Paused is set while the workload's AttuneRequest
                      pauses it.
                    type: boolean
                  pinning:
                    description: Pinning is the evidence that the pods have cores
                      of their own. It outlasts the pods that gave it.
                    properties:
                      evidence:
                        description: PinningEvidence says how pinned cores showed,
                          or that they did not.
                        type: string
                      node:
                        description: Node is where it was seen.
                        type: string
                    required:
                    - evidence
                    type: object
                  podsSince:
                    description: |-
                      PodsSince is when the record last took pods over from another of its workload.
                      What they had before is not in its history.
                    format: date-time
                    type: string
                  proposed:
                    additionalProperties:
                      description: Size is one container's CPU and memory. Zero means
                        not set.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    description: Proposed is the next size while none is accepted.
                      Initial sizing gives it to new pods.
                    type: object
                  raises:
                    description: Raises lists the template requests that someone raised
                      lately.
                    items:
                      description: TemplateRaise is a person's increase of a request
                        in the pod template.
                      properties:
                        at:
                          format: date-time
                          type: string
                        container:
                          type: string
                        resource:
                          description: ResourceName is the name identifying various
                            resources in a ResourceList.
                          type: string
                      required:
                      - at
                      - container
                      - resource
                      type: object
                    type: array
                  rejections:
                    description: Rejections lists the requests that were reverted.
                    items:
                      description: Rejection counts the reverts of one request.
                      properties:
                        at:
                          description: At is the time of the last revert.
                          format: date-time
                          type: string
                        container:
                          type: string
                        count:
                          format: int32
                          type: integer
                        harm:
                          description: 'Harm is a reason to revert: oomkill, restart,
                            notready, throttle, starvation or slo:NAME.'
                          type: string
                        policyGeneration:
                          description: PolicyGeneration lifts the rejection when it
                            changes.
                          format: int64
                          type: integer
                        request:
                          description: Request is in millicores or bytes.
                          format: int64
                          type: integer
                        resource:
                          description: ResourceName is the name identifying various
                            resources in a ResourceList.
                          type: string
                      required:
                      - at
                      - container
                      - count
                      - harm
                      - policyGeneration
                      - request
                      - resource
                      type: object
                    type: array
                  replacement:
                    description: Replacement is the last harmed pod whose replacement
                      was started beside it.
                    properties:
                      at:
                        format: date-time
                        type: string
                      earlierTries:
                        description: EarlierTries counts those for this pod that have
                          failed.
                        format: int32
                        type: integer
                      failedAt:
                        description: FailedAt is when the pod was back in its ReplicaSet,
                          and still harmed.
                        format: date-time
                        type: string
                      from:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: From is the size that the pod has.
                        type: object
                      harm:
                        description: 'Harm is a reason to revert: oomkill, restart,
                          notready, throttle, starvation or slo:NAME.'
                        type: string
                      pod:
                        type: string
                      released:
                        description: Released is set once the pod was seen out of
                          its ReplicaSet.
                        type: boolean
                      to:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: To is the size that its replacement should have.
                        type: object
                      uid:
                        type: string
                    required:
                    - at
                    - harm
                    - pod
                    - uid
                    type: object
                  resumed:
                    description: Resumed is the last resume request that was carried
                      out.
                    type: string
                  revert:
                    description: Revert is the revert under way.
                    properties:
                      at:
                        format: date-time
                        type: string
                      change:
                        description: Change is the number of the change that did the
                          harm.
                        format: int64
                        type: integer
                      harm:
                        description: 'Harm is a reason to revert: oomkill, restart,
                          notready, throttle, starvation or slo:NAME.'
                        type: string
                      open:
                        description: Open is the number of the change that was under
                          way. All its pods go back.
                        format: int64
                        type: integer
                      pod:
                        description: Pod is the first pod that was harmed.
                        type: string
                    required:
                    - at
                    - change
                    - harm
                    - pod
                    type: object
                  risenFrom:
                    additionalProperties:
                      description: Size is one container's CPU and memory. Zero means
                        not set.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    description: |-
                      RisenFrom holds the requests from which the agent raised the accepted ones,
                      where allowDecrease is false.
                    type: object
                  seen:
                    additionalProperties:
                      description: Size is one container's CPU and memory. Zero means
                        not set.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    description: Seen is the pods' size when last seen, to notice
                      another writer's resize.
                    type: object
                  sizedPods:
                    description: |-
                      SizedPods lists the pods that got a size in the last minutes, where their owner
                      is of an unknown kind and may replace them for it.
                    items:
                      description: SizedPod is a pod with a size that its owner did
                        not give it.
                      properties:
                        at:
                          description: At is when it got that size.
                          format: date-time
                          type: string
                        pods:
                          description: Pods counts the workload's live pods when this
                            one was last seen.
                          format: int32
                          type: integer
                        uid:
                          type: string
                      required:
                      - at
                      - pods
                      - uid
                      type: object
                    type: array
                  template:
                    additionalProperties:
                      description: Size is one container's CPU and memory. Zero means
                        not set.
                      properties:
                        cpuLimit:
                          type: string
                        cpuRequest:
                          type: string
                        memoryLimit:
                          type: string
                        memoryRequest:
                          type: string
                      type: object
                    description: Template is the template's size when last seen, to
                      notice edits.
                    type: object
                  templateWrite:
                    description: TemplateWrite is the agent's last write to the pod
                      template.
                    properties:
                      change:
                        description: Change is the number of the change whose size
                          it carries.
                        format: int64
                        type: integer
                      done:
                        description: Done is set once the template has shown it.
                        type: boolean
                      from:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: Sizes holds a Size for each container, by name.
                        type: object
                      id:
                        description: ID is the number of its row in the history.
                        format: int64
                        type: integer
                      proven:
                        description: Proven is set once pods made from it have passed
                          observation.
                        type: boolean
                      restore:
                        description: Restore is set when it takes back an earlier
                          write.
                        type: boolean
                      stall:
                        type: string
                      stalledSince:
                        description: |-
                          StalledSince is when pods could first not be created from it, and Stall says how
                          that showed. The restore that follows keeps both.
                        format: date-time
                        type: string
                      to:
                        additionalProperties:
                          description: Size is one container's CPU and memory. Zero
                            means not set.
                          properties:
                            cpuLimit:
                              type: string
                            cpuRequest:
                              type: string
                            memoryLimit:
                              type: string
                            memoryRequest:
                              type: string
                          type: object
                        description: Sizes holds a Size for each container, by name.
                        type: object
                      undone:
                        description: Undone is set when another writer has put the
                          old values back.
                        type: boolean
                    required:
                    - change
                    - id
                    type: object
                  undo:
                    description: Undo is the undo request in force.
                    type: string
                  watchedSince:
                    description: WatchedSince is when the agent began to watch the
                      workload.
                    format: date-time
                    type: string
                type: object
              sync:
                description: Sync is absent where the agent does not resize.
                properties:
                  reason:
                    description: Reason identifies a verdict, an adjustment or an
                      event.
                    type: string
                  synced:
                    type: boolean
                required:
                - synced
                type: object
              timeline:
                description: Timeline holds the reverts, kills, holds and edits between
                  the changes.
                properties:
                  basis:
                    description: Basis is the receipt from before the first change
                      was called for, until that change opens.
                    properties:
                      algorithm:
                        description: Algorithm numbers the rules that gave these results.
                        format: int32
                        type: integer
                      containers:
                        description: Containers lists the managed containers by name.
                        items:
                          description: |-
                            ContainerReceipt holds one container's derivations. A resource with too
                            little data has none.
                          properties:
                            cpu:
                              description: Derivation is the way from one resource's
                                usage to its request.
                              properties:
                                backUp:
                                  description: |-
                                    BackUp is the request to return to at once, because usage stays above a
                                    baseline that is below the original. Next is no less.
                                  format: int64
                                  type: integer
                                baseline:
                                  description: Baseline is the request that the step
                                    cap starts from.
                                  format: int64
                                  type: integer
                                bound:
                                  description: Bound is the bound that set Target,
                                    if one did.
                                  type: string
                                confidence:
                                  description: Confidence grows with the history,
                                    from 0 to 1000000.
                                  format: int64
                                  type: integer
                                holds:
                                  description: Holds are the reasons not to go below
                                    the baseline.
                                  items:
                                    description: Hold is a reason not to lower a request.
                                    type: string
                                  type: array
                                next:
                                  description: Next is the request after one step
                                    towards the target.
                                  format: int64
                                  type: integer
                                oomFloor:
                                  description: OOMFloor is the least request that
                                    an OOM bump allows.
                                  format: int64
                                  type: integer
                                original:
                                  description: Original is the request that the workload's
                                    owner gave it.
                                  format: int64
                                  type: integer
                                parameters:
                                  description: Parameters are the settings that a
                                    derivation used.
                                  properties:
                                    allowDecrease:
                                      type: boolean
                                    burstSensitivity:
                                      format: int64
                                      type: integer
                                    burstWithinPeak:
                                      description: BurstWithinPeak stops the burst
                                        step at the peak with its overhead.
                                      type: boolean
                                    fromCpuRatio:
                                      description: FromCPURatio is memory in GiB per
                                        core, where memory follows CPU.
                                      format: int64
                                      type: integer
                                    fullConfidenceRuns:
                                      description: |-
                                        FullConfidenceRuns is how many finished runs of a Job give full confidence.
                                        Where it is absent, only time and samples count.
                                      format: int64
                                      type: integer
                                    maxAllowed:
                                      description: MaxAllowed is absent for no ceiling.
                                      format: int64
                                      type: integer
                                    maxDecrease:
                                      description: MaxDecrease caps a step down, as
                                        a share of the baseline. It is 0 for no cap.
                                      format: int64
                                      type: integer
                                    maxIncrease:
                                      description: MaxIncrease caps a step up, as
                                        a share of the baseline. It is 0 for no cap.
                                      format: int64
                                      type: integer
                                    minAllowed:
                                      format: int64
                                      type: integer
                                    minimumDataPoints:
                                      description: |-
                                        MinimumDataPoints is how many samples are needed, at first and after a
                                        raise of the template.
                                      format: int64
                                      type: integer
                                    minimumHistorySeconds:
                                      description: |-
                                        MinimumHistorySeconds is what usage must cover before a decrease. Where it is
                                        absent, so is the first week's floor.
                                      format: int64
                                      type: integer
                                    overhead:
                                      description: 'Overhead is the share that is
                                        added: 200000 is 20%.'
                                      format: int64
                                      type: integer
                                    percentile:
                                      format: int32
                                      type: integer
                                    risk:
                                      description: Risk is set where the estimator
                                        is Adaptive, which has no percentile.
                                      enum:
                                      - Low
                                      - Moderate
                                      type: string
                                    surgePercentile:
                                      format: int32
                                      type: integer
                                    surgeTrigger:
                                      description: SurgeTrigger is absent where surge
                                        is off.
                                      format: int64
                                      type: integer
                                  required:
                                  - allowDecrease
                                  - maxDecrease
                                  - maxIncrease
                                  - minimumDataPoints
                                  - percentile
                                  type: object
                                restraint:
                                  description: Restraint is the rule that keeps Next
                                    from Target, if one does.
                                  type: string
                                risenFrom:
                                  description: |-
                                    RisenFrom is the request from which the agent itself raised the baseline. It may
                                    fall back to that even where allowDecrease is false.
                                  format: int64
                                  type: integer
                                steps:
                                  items:
                                    description: |-
                                      Step is one link of the chain. Before and After are rounded up; the chain
                                      carries the fraction on to the bounds.
                                    properties:
                                      after:
                                        format: int64
                                        type: integer
                                      before:
                                        format: int64
                                        type: integer
                                      factor:
                                        description: Factor is what the step multiplied
                                          by, if it is that kind of step.
                                        format: int64
                                        type: integer
                                      name:
                                        description: StepName identifies a step.
                                        type: string
                                      note:
                                        description: Note says in a few words what
                                          the step did.
                                        type: string
                                    required:
                                    - after
                                    - before
                                    - name
                                    type: object
                                  type: array
                                target:
                                  description: Target is the request that usage calls
                                    for, within the bounds.
                                  format: int64
                                  type: integer
                                uncapped:
                                  description: 'Uncapped is Next without the step
                                    cap: what diffs and exports carry.'
                                  format: int64
                                  type: integer
                                watchedAWeek:
                                  description: WatchedAWeek is set when the agent
                                    has watched the workload for a week.
                                  type: boolean
                              required:
                              - confidence
                              - next
                              - parameters
                              - steps
                              - target
                              - uncapped
                              type: object
                            memory:
                              description: Derivation is the way from one resource's
                                usage to its request.
                              properties:
                                backUp:
                                  description: |-
                                    BackUp is the request to return to at once, because usage stays above a
                                    baseline that is below the original. Next is no less.
                                  format: int64
                                  type: integer
                                baseline:
                                  description: Baseline is the request that the step
                                    cap starts from.
                                  format: int64
                                  type: integer
                                bound:
                                  description: Bound is the bound that set Target,
                                    if one did.
                                  type: string
                                confidence:
                                  description: Confidence grows with the history,
                                    from 0 to 1000000.
                                  format: int64
                                  type: integer
                                holds:
                                  description: Holds are the reasons not to go below
                                    the baseline.
                                  items:
                                    description: Hold is a reason not to lower a request.
                                    type: string
                                  type: array
                                next:
                                  description: Next is the request after one step
                                    towards the target.
                                  format: int64
                                  type: integer
                                oomFloor:
                                  description: OOMFloor is the least request that
                                    an OOM bump allows.
                                  format: int64
                                  type: integer
                                original:
                                  description: Original is the request that the workload's
                                    owner gave it.
                                  format: int64
                                  type: integer
                                parameters:
                                  description: Parameters are the settings that a
                                    derivation used.
                                  properties:
                                    allowDecrease:
                                      type: boolean
                                    burstSensitivity:
                                      format: int64
                                      type: integer
                                    burstWithinPeak:
                                      description: BurstWithinPeak stops the burst
                                        step at the peak with its overhead.
                                      type: boolean
                                    fromCpuRatio:
                                      description: FromCPURatio is memory in GiB per
                                        core, where memory follows CPU.
                                      format: int64
                                      type: integer
                                    fullConfidenceRuns:
                                      description: |-
                                        FullConfidenceRuns is how many finished runs of a Job give full confidence.
                                        Where it is absent, only time and samples count.
                                      format: int64
                                      type: integer
                                    maxAllowed:
                                      description: MaxAllowed is absent for no ceiling.
                                      format: int64
                                      type: integer
                                    maxDecrease:
                                      description: MaxDecrease caps a step down, as
                                        a share of the baseline. It is 0 for no cap.
                                      format: int64
                                      type: integer
                                    maxIncrease:
                                      description: MaxIncrease caps a step up, as
                                        a share of the baseline. It is 0 for no cap.
                                      format: int64
                                      type: integer
                                    minAllowed:
                                      format: int64
                                      type: integer
                                    minimumDataPoints:
                                      description: |-
                                        MinimumDataPoints is how many samples are needed, at first and after a
                                        raise of the template.
                                      format: int64
                                      type: integer
                                    minimumHistorySeconds:
                                      description: |-
                                        MinimumHistorySeconds is what usage must cover before a decrease. Where it is
                                        absent, so is the first week's floor.
                                      format: int64
                                      type: integer
                                    overhead:
                                      description: 'Overhead is the share that is
                                        added: 200000 is 20%.'
                                      format: int64
                                      type: integer
                                    percentile:
                                      format: int32
                                      type: integer
                                    risk:
                                      description: Risk is set where the estimator
                                        is Adaptive, which has no percentile.
                                      enum:
                                      - Low
                                      - Moderate
                                      type: string
                                    surgePercentile:
                                      format: int32
                                      type: integer
                                    surgeTrigger:
                                      description: SurgeTrigger is absent where surge
                                        is off.
                                      format: int64
                                      type: integer
                                  required:
                                  - allowDecrease
                                  - maxDecrease
                                  - maxIncrease
                                  - minimumDataPoints
                                  - percentile
                                  type: object
                                restraint:
                                  description: Restraint is the rule that keeps Next
                                    from Target, if one does.
                                  type: string
                                risenFrom:
                                  description: |-
                                    RisenFrom is the request from which the agent itself raised the baseline. It may
                                    fall back to that even where allowDecrease is false.
                                  format: int64
                                  type: integer
                                steps:
                                  items:
                                    description: |-
                                      Step is one link of the chain. Before and After are rounded up; the chain
                                      carries the fraction on to the bounds.
                                    properties:
                                      after:
                                        format: int64
                                        type: integer
                                      before:
                                        format: int64
                                        type: integer
                                      factor:
                                        description: Factor is what the step multiplied
                                          by, if it is that kind of step.
                                        format: int64
                                        type: integer
                                      name:
                                        description: StepName identifies a step.
                                        type: string
                                      note:
                                        description: Note says in a few words what
                                          the step did.
                                        type: string
                                    required:
                                    - after
                                    - before
                                    - name
                                    type: object
                                  type: array
                                target:
                                  description: Target is the request that usage calls
                                    for, within the bounds.
                                  format: int64
                                  type: integer
                                uncapped:
                                  description: 'Uncapped is Next without the step
                                    cap: what diffs and exports carry.'
                                  format: int64
                                  type: integer
                                watchedAWeek:
                                  description: WatchedAWeek is set when the agent
                                    has watched the workload for a week.
                                  type: boolean
                              required:
                              - confidence
                              - next
                              - parameters
                              - steps
                              - target
                              - uncapped
                              type: object
                            name:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      digest:
                        description: Digest covers the inputs, so that an edit shows
                          even if it changes no result.
                        type: string
                      evidence:
                        description: |-
                          Evidence is everything that a recommendation needs to know about usage.
                          Amounts are millicores and bytes; ratios are parts per million.
                        properties:
                          capped:
                            description: Capped is set when series were dropped at
                              the series cap.
                            type: boolean
                          containers:
                            description: Containers is sorted by name.
                            items:
                              description: ContainerEvidence is one container's usage.
                              properties:
                                cpu:
                                  description: Usage summarizes one resource's samples.
                                  properties:
                                    busiestHour:
                                      description: BusiestHour holds, for each percentile,
                                        the highest of the 24 hours of the day (UTC).
                                      properties:
                                        p50:
                                          format: int64
                                          type: integer
                                        p90:
                                          format: int64
                                          type: integer
                                        p95:
                                          format: int64
                                          type: integer
                                        p99:
                                          format: int64
                                          type: integer
                                      required:
                                      - p50
                                      - p90
                                      - p95
                                      - p99
                                      type: object
                                    coverage:
                                      description: Coverage says how much time the
                                        samples stand for.
                                      properties:
                                        runs:
                                          description: Runs counts the finished runs
                                            of a workload whose pods run to completion.
                                          format: int64
                                          type: integer
                                        seconds:
                                          description: |-
                                            Seconds is the longest time, from one sample to another, with samples in four
                                            fifths of the steps in which the workload had a pod. For Jobs it is the time
                                            that has samples.
                                          format: int64
                                          type: integer
                                        stale:
                                          description: Stale is set when the samples
                                            have stopped, though the workload had
                                            a pod.
                                          type: boolean
                                        wholeWindow:
                                          description: WholeWindow is set when that
                                            is all of the window.
                                          type: boolean
                                      required:
                                      - seconds
                                      type: object
                                    digest:
                                      description: Digest identifies the samples.
                                      type: string
                                    forecasts:
                                      description: Forecasts holds one forecast for
                                        each risk at which Adaptive is used.
                                      items:
                                        description: |-
                                          Forecast says how likely each level of usage is in the coming hours, for the
                                          Adaptive estimator. Levels are rungs of a ladder: rung n is 1.03^n millicores or Mi.
                                        properties:
                                          fit:
                                            description: Fit numbers the constants
                                              that gave the weights, and that price
                                              them.
                                            format: int32
                                            type: integer
                                          lowest:
                                            description: Lowest is the rung of the
                                              first weight.
                                            format: int32
                                            type: integer
                                          risk:
                                            description: Risk is the setting that
                                              the past hours were weighed for.
                                            enum:
                                            - Low
                                            - Moderate
                                            type: string
                                          tail:
                                            description: Tail is the share of a level's
                                              weight that still threatens one rung
                                              higher.
                                            format: int64
                                            type: integer
                                          usual:
                                            description: Usual is the mean of the
                                              hours' peaks.
                                            format: int64
                                            type: integer
                                          weights:
                                            description: Weights holds the share of
                                              each rung from Lowest up, in parts per
                                              million.
                                            items:
                                              format: int32
                                              type: integer
                                            type: array
                                        required:
                                        - lowest
                                        - risk
                                        - tail
                                        - usual
                                        - weights
                                        type: object
                                      type: array
                                    given:
                                      description: Given is a size that the backend
                                        itself recommends, as a VPA does.
                                      format: int64
                                      type: integer
                                    impossible:
                                      description: Impossible counts the samples that
                                        were dropped as larger than any node.
                                      format: int64
                                      type: integer
                                    killedAt:
                                      description: KilledAt is the last step in which
                                        the backend counted an OOM kill.
                                      format: date-time
                                      type: string
                                    latest:
                                      description: Latest holds the last two steps,
                                        if both have a sample.
                                      properties:
                                        high:
                                          format: int64
                                          type: integer
                                        low:
                                          format: int64
                                          type: integer
                                      required:
                                      - high
                                      - low
                                      type: object
                                    newest:
                                      description: Newest is the time of the last
                                        sample.
                                      format: date-time
                                      type: string
                                    noStart:
                                      description: NoStart is set when no sample is
                                        known to be of a container's first minutes.
                                      type: boolean
                                    oldest:
                                      description: Oldest is the time of the first
                                        sample.
                                      format: date-time
                                      type: string
                                    peak:
                                      description: Peak is the largest sample, apart
                                        from those of a container's first minutes.
                                      format: int64
                                      type: integer
                                    podPeak:
                                      description: PodPeak is the largest sample of
                                        any one pod, where pods are averaged.
                                      format: int64
                                      type: integer
                                    points:
                                      description: Points counts the steps that have
                                        a sample, from however many pods.
                                      format: int64
                                      type: integer
                                    pointsSinceEdit:
                                      description: PointsSinceEdit counts the samples
                                        since someone raised the template's request.
                                      format: int64
                                      type: integer
                                    skew:
                                      description: Skew is set when, at a step in
                                        the last hour, one pod used far more than
                                        the others.
                                      properties:
                                        busiest:
                                          description: Busiest is that pod's usage.
                                          format: int64
                                          type: integer
                                        pod:
                                          description: Pod names the busiest.
                                          type: string
                                        pods:
                                          description: Pods counts the pods that were
                                            compared.
                                          format: int64
                                          type: integer
                                        typical:
                                          description: Typical is the median pod's
                                            usage.
                                          format: int64
                                          type: integer
                                      required:
                                      - busiest
                                      - pod
                                      - pods
                                      - typical
                                      type: object
                                    startPeak:
                                      description: |-
                                        StartPeak is the largest sample of a container's first minutes, which may
                                        lie before the window.
                                      format: int64
                                      type: integer
                                    startupExcluded:
                                      description: StartupExcluded counts the samples
                                        that were left out as a pod's startup.
                                      format: int64
                                      type: integer
                                    starvedAt:
                                      description: StarvedAt is the end of the last
                                        hour in which the container was starved of
                                        CPU.
                                      format: date-time
                                      type: string
                                    surge:
                                      description: Surge summarizes the short window,
                                        where one is configured.
                                      properties:
                                        percentiles:
                                          description: Percentiles holds every percentile
                                            that a policy can choose.
                                          properties:
                                            p50:
                                              format: int64
                                              type: integer
                                            p90:
                                              format: int64
                                              type: integer
                                            p95:
                                              format: int64
                                              type: integer
                                            p99:
                                              format: int64
                                              type: integer
                                          required:
                                          - p50
                                          - p90
                                          - p95
                                          - p99
                                          type: object
                                        points:
                                          description: Points counts the samples in
                                            the short window.
                                          format: int64
                                          type: integer
                                        steps:
                                          description: Steps counts the samples that
                                            it could hold.
                                          format: int64
                                          type: integer
                                      required:
                                      - percentiles
                                      - points
                                      - steps
                                      type: object
                                    throttled:
                                      description: Throttled is the recent share of
                                        CPU periods that were throttled, in the worst
                                        pod.
                                      format: int64
                                      type: integer
                                    throttledAt:
                                      description: ThrottledAt is the end of the last
                                        hour in which it was throttled most of the
                                        time.
                                      format: date-time
                                      type: string
                                    tooShort:
                                      description: TooShort is set when runs end too
                                        soon for their samples to show their usage.
                                      type: boolean
                                    window:
                                      description: Window holds the percentiles of
                                        all samples.
                                      properties:
                                        p50:
                                          format: int64
                                          type: integer
                                        p90:
                                          format: int64
                                          type: integer
                                        p95:
                                          format: int64
                                          type: integer
                                        p99:
                                          format: int64
                                          type: integer
                                      required:
                                      - p50
                                      - p90
                                      - p95
                                      - p99
                                      type: object
                                  required:
                                  - busiestHour
                                  - digest
                                  - newest
                                  - oldest
                                  - peak
                                  - points
                                  - window
                                  type: object
                                memory:
                                  description: Usage summarizes one resource's samples.
                                  properties:
                                    busiestHour:
                                      description: BusiestHour holds, for each percentile,
                                        the highest of the 24 hours of the day (UTC).
                                      properties:
                                        p50:
                                          format: int64
                                          type: integer
                                        p90:
                                          format: int64
                                          type: integer
                                        p95:
                                          format: int64
                                          type: integer
                                        p99:
                                          format: int64
                                          type: integer
                                      required:
                                      - p50
                                      - p90
                                      - p95
                                      - p99
                                      type: object
                                    coverage:
                                      description: Coverage says how much time the
                                        samples stand for.
                                      properties:
                                        runs:
                                          description: Runs counts the finished runs
                                            of a workload whose pods run to completion.
                                          format: int64
                                          type: integer
                                        seconds:
                                          description: |-
                                            Seconds is the longest time, from one sample to another, with samples in four
                                            fifths of the steps in which the workload had a pod. For Jobs it is the time
                                            that has samples.
                                          format: int64
                                          type: integer
                                        stale:
                                          description: Stale is set when the samples
                                            have stopped, though the workload had
                                            a pod.
                                          type: boolean
                                        wholeWindow:
                                          description: WholeWindow is set when that
                                            is all of the window.
                                          type: boolean
                                      required:
                                      - seconds
                                      type: object
                                    digest:
                                      description: Digest identifies the samples.
                                      type: string
                                    forecasts:
                                      description: Forecasts holds one forecast for
                                        each risk at which Adaptive is used.
                                      items:
                                        description: |-
                                          Forecast says how likely each level of usage is in the coming hours, for the
                                          Adaptive estimator. Levels are rungs of a ladder: rung n is 1.03^n millicores or Mi.
                                        properties:
                                          fit:
                                            description: Fit numbers the constants
                                              that gave the weights, and that price
                                              them.
                                            format: int32
                                            type: integer
                                          lowest:
                                            description: Lowest is the rung of the
                                              first weight.
                                            format: int32
                                            type: integer
                                          risk:
                                            description: Risk is the setting that
                                              the past hours were weighed for.
                                            enum:
                                            - Low
                                            - Moderate
                                            type: string
                                          tail:
                                            description: Tail is the share of a level's
                                              weight that still threatens one rung
                                              higher.
                                            format: int64
                                            type: integer
                                          usual:
                                            description: Usual is the mean of the
                                              hours' peaks.
                                            format: int64
                                            type: integer
                                          weights:
                                            description: Weights holds the share of
                                              each rung from Lowest up, in parts per
                                              million.
                                            items:
                                              format: int32
                                              type: integer
                                            type: array
                                        required:
                                        - lowest
                                        - risk
                                        - tail
                                        - usual
                                        - weights
                                        type: object
                                      type: array
                                    given:
                                      description: Given is a size that the backend
                                        itself recommends, as a VPA does.
                                      format: int64
                                      type: integer
                                    impossible:
                                      description: Impossible counts the samples that
                                        were dropped as larger than any node.
                                      format: int64
                                      type: integer
                                    killedAt:
                                      description: KilledAt is the last step in which
                                        the backend counted an OOM kill.
                                      format: date-time
                                      type: string
                                    latest:
                                      description: Latest holds the last two steps,
                                        if both have a sample.
                                      properties:
                                        high:
                                          format: int64
                                          type: integer
                                        low:
                                          format: int64
                                          type: integer
                                      required:
                                      - high
                                      - low
                                      type: object
                                    newest:
                                      description: Newest is the time of the last
                                        sample.
                                      format: date-time
                                      type: string
                                    noStart:
                                      description: NoStart is set when no sample is
                                        known to be of a container's first minutes.
                                      type: boolean
                                    oldest:
                                      description: Oldest is the time of the first
                                        sample.
                                      format: date-time
                                      type: string
                                    peak:
                                      description: Peak is the largest sample, apart
                                        from those of a container's first minutes.
                                      format: int64
                                      type: integer
                                    podPeak:
                                      description: PodPeak is the largest sample of
                                        any one pod, where pods are averaged.
                                      format: int64
                                      type: integer
                                    points:
                                      description: Points counts the steps that have
                                        a sample, from however many pods.
                                      format: int64
                                      type: integer
                                    pointsSinceEdit:
                                      description: PointsSinceEdit counts the samples
                                        since someone raised the template's request.
                                      format: int64
                                      type: integer
                                    skew:
                                      description: Skew is set when, at a step in
                                        the last hour, one pod used far more than
                                        the others.
                                      properties:
                                        busiest:
                                          description: Busiest is that pod's usage.
                                          format: int64
                                          type: integer
                                        pod:
                                          description: Pod names the busiest.
                                          type: string
                                        pods:
                                          description: Pods counts the pods that were
                                            compared.
                                          format: int64
                                          type: integer
                                        typical:
                                          description: Typical is the median pod's
                                            usage.
                                          format: int64
                                          type: integer
                                      required:
                                      - busiest
                                      - pod
                                      - pods
                                      - typical
                                      type: object
                                    startPeak:
                                      description: |-
                                        StartPeak is the largest sample of a container's first minutes, which may
                                        lie before the window.
                                      format: int64
                                      type: integer
                                    startupExcluded:
                                      description: StartupExcluded counts the samples
                                        that were left out as a pod's startup.
                                      format: int64
                                      type: integer
                                    starvedAt:
                                      description: StarvedAt is the end of the last
                                        hour in which the container was starved of
                                        CPU.
                                      format: date-time
                                      type: string
                                    surge:
                                      description: Surge summarizes the short window,
                                        where one is configured.
                                      properties:
                                        percentiles:
                                          description: Percentiles holds every percentile
                                            that a policy can choose.
                                          properties:
                                            p50:
                                              format: int64
                                              type: integer
                                            p90:
                                              format: int64
                                              type: integer
                                            p95:
                                              format: int64
                                              type: integer
                                            p99:
                                              format: int64
                                              type: integer
                                          required:
                                          - p50
                                          - p90
                                          - p95
                                          - p99
                                          type: object
                                        points:
                                          description: Points counts the samples in
                                            the short window.
                                          format: int64
                                          type: integer
                                        steps:
                                          description: Steps counts the samples that
                                            it could hold.
                                          format: int64
                                          type: integer
                                      required:
                                      - percentiles
                                      - points
                                      - steps
                                      type: object
                                    throttled:
                                      description: Throttled is the recent share of
                                        CPU periods that were throttled, in the worst
                                        pod.
                                      format: int64
                                      type: integer
                                    throttledAt:
                                      description: ThrottledAt is the end of the last
                                        hour in which it was throttled most of the
                                        time.
                                      format: date-time
                                      type: string
                                    tooShort:
                                      description: TooShort is set when runs end too
                                        soon for their samples to show their usage.
                                      type: boolean
                                    window:
                                      description: Window holds the percentiles of
                                        all samples.
                                      properties:
                                        p50:
                                          format: int64
                                          type: integer
                                        p90:
                                          format: int64
                                          type: integer
                                        p95:
                                          format: int64
                                          type: integer
                                        p99:
                                          format: int64
                                          type: integer
                                      required:
                                      - p50
                                      - p90
                                      - p95
                                      - p99
                                      type: object
                                  required:
                                  - busiestHour
                                  - digest
                                  - newest
                                  - oldest
                                  - peak
                                  - points
                                  - window
                                  type: object
                                name:
                                  type: string
                                sparseCpu:
                                  description: |-
                                    SparseCPU is set when memory has samples where CPU mostly has none, as
                                    when scrapes are too far apart for the rate window.
                                  type: boolean
                                zeroCpu:
                                  description: ZeroCPU is set when most CPU samples
                                    are exactly zero, which is no evidence.
                                  type: boolean
                              required:
                              - name
                              type: object
                            type: array
                          meanPodsMilli:
                            description: MeanPods is how many pods ran on average,
                              in thousandths. Only prices depend on it.
                            format: int64
                            type: integer
                          partial:
                            description: Partial is set when the backend said that
                              data may be missing.
                            type: boolean
                          peakPods:
                            description: PeakPods is the most pods that ran at a full
                              hour. A plan for nodes keeps room for them.
                            format: int64
                            type: integer
                          query:
                            description: Query says what was asked, and of whom.
                            properties:
                              address:
                                description: Address identifies the backend, without
                                  credentials.
                                type: string
                              backend:
                                description: Backend is prometheus, datadog, cloudwatch
                                  or vpa.
                                type: string
                              cpu:
                                description: CPU is a query that returns this workload's
                                  CPU samples.
                                type: string
                              end:
                                description: End is the last step of the range.
                                format: date-time
                                type: string
                              memory:
                                description: Memory is a query that returns this workload's
                                  memory samples.
                                type: string
                              start:
                                description: Start is the first step of the range.
                                format: date-time
                                type: string
                              stepSeconds:
                                description: StepSeconds is the distance between samples.
                                format: int64
                                type: integer
                            required:
                            - backend
                            - end
                            - start
                            - stepSeconds
                            type: object
                          warnings:
                            description: Warnings are the backend's notices.
                            items:
                              type: string
                            type: array
                        required:
                        - query
                        type: object
                    required:
                    - algorithm
                    - digest
                    - evidence
                    type: object
                  events:
                    description: Events lists the last 20 holds and the last 40 other
                      events, oldest first.
                    items:
                      description: TimelineEvent is something other than a change
                        that happened to a workload.
                      properties:
                        at:
                          format: date-time
                          type: string
                        endedAt:
                          description: EndedAt is the end of a hold, or the last of
                            several kills or edits.
                          format: date-time
                          type: string
                        factors:
                          items:
                            description: Factor is one part of a cause. Its Input
                              says which fields it has.
                            properties:
                              change:
                                format: int64
                                type: integer
                              container:
                                description: Container and Resource say which request
                                  it moved, if only one.
                                type: string
                              detail:
                                type: string
                              from:
                                description: From and To are the old and the new value,
                                  as people write them.
                                type: string
                              input:
                                description: Input is a kind of thing that can cause
                                  a change or an event.
                                type: string
                              manager:
                                description: Manager is a field manager.
                                type: string
                              name:
                                type: string
                              origin:
                                description: Origin is an object as Kind/name, a runtime
                                  profile, or "built-in".
                                type: string
                              pod:
                                type: string
                              resource:
                                description: ResourceName is the name identifying
                                  various resources in a ResourceList.
                                type: string
                              sharePercent:
                                description: |-
                                  SharePercent is its part in the move, where several inputs had one. It is
                                  negative for one that pulled the other way.
                                format: int32
                                type: integer
                              step:
                                format: int32
                                type: integer
                              steps:
                                format: int32
                                type: integer
                              to:
                                type: string
                            required:
                            - input
                            type: object
                          type: array
                        from:
                          additionalProperties:
                            description: Size is one container's CPU and memory. Zero
                              means not set.
                            properties:
                              cpuLimit:
                                type: string
                              cpuRequest:
                                type: string
                              memoryLimit:
                                type: string
                              memoryRequest:
                                type: string
                            type: object
                          description: Sizes holds a Size for each container, by name.
                          type: object
                        id:
                          description: ID is the number of the change that it concerns
                            or, if none, that it came after.
                          format: int64
                          type: integer
                        part:
                          description: Part tells apart the rows that share an ID.
                          format: int32
                          type: integer
                        podNames:
                          description: PodNames names up to three.
                          items:
                            type: string
                          type: array
                        pods:
                          format: int32
                          type: integer
                        repeats:
                          description: Repeats counts the times that it came again
                            soon after.
                          format: int32
                          type: integer
                        to:
                          additionalProperties:
                            description: Size is one container's CPU and memory. Zero
                              means not set.
                            properties:
                              cpuLimit:
                                type: string
                              cpuRequest:
                                type: string
                              memoryLimit:
                                type: string
                              memoryRequest:
                                type: string
                            type: object
                          description: Sizes holds a Size for each container, by name.
                          type: object
                        type:
                          description: EventKind says what a row of the timeline is.
                          type: string
                      required:
                      - at
                      - id
                      - part
                      - type
                      type: object
                    type: array
                  settings:
                    description: Settings holds the type, and each value that someone
                      has set, as last seen.
                    items:
                      description: SettingValue is one setting in effect.
                      properties:
                        container:
                          description: Container is the containerPolicies entry that
                            holds it, if one does.
                          type: string
                        digest:
                          description: Digest stands for a value that is long, or
                            that describes an outside service.
                          type: string
                        field:
                          type: string
                        value:
                          type: string
                      required:
                      - field
                      type: object
                    type: array
                type: object
              undo:
                description: Undo is present while an undo holds the size.
                properties:
                  back:
                    format: int32
                    type: integer
                  left:
                    description: Left lists up to 30 of the objects that are not back.
                      The undo is finished when it is empty.
                    items:
                      description: Leftover is a pod, a pod template or an HPA that
                        an undo has yet to reach.
                      properties:
                        needsNewPod:
                          description: NeedsNewPod is set for a pod that cannot go
                            back in place.
                          type: boolean
                        object:
                          description: Object names it, as Kind/name.
                          type: string
                        why:
                          description: Why is what it waits for.
                          properties:
                            effect:
                              description: Effect is what a verdict does to a change.
                              type: string
                            fix:
                              description: Fix says, on one line, what would lift
                                the verdict.
                              type: string
                            message:
                              type: string
                            object:
                              description: Object names what is at fault, as Kind/name.
                              type: string
                            reason:
                              description: Reason identifies a verdict, an adjustment
                                or an event.
                              type: string
                            remedy:
                              description: Remedy holds the parts of a fix that has
                                commands.
                              properties:
                                commands:
                                  items:
                                    description: Command is a program and its arguments,
                                      not quoted.
                                    items:
                                      type: string
                                    type: array
                                  type: array
                                effect:
                                  description: Effect says what the commands change.
                                    It is empty if they only read.
                                  type: string
                                text:
                                  description: Text says what to do.
                                  type: string
                              type: object
                            until:
                              description: Until is when a wait ends, if that is known.
                              format: date-time
                              type: string
                          required:
                          - effect
                          - message
                          - reason
                          type: object
                      required:
                      - object
                      - why
                      type: object
                    type: array
                  pods:
                    description: Pods counts the live pods, and Back those that have
                      the undo's size.
                    format: int32
                    type: integer
                  recreate:
                    type: boolean
                  request:
                    description: Request is the undo in force, and Recreate whether
                      it may evict pods.
                    type: string
                required:
                - back
                - pods
                - request
                type: object
              verdicts:
                description: Verdicts lists all that holds a change back, and all
                  warnings.
                items:
                  description: VerdictSummary is a verdict with the pods that it holds.
                  properties:
                    effect:
                      description: Effect is what a verdict does to a change.
                      type: string
                    fix:
                      description: Fix says, on one line, what would lift the verdict.
                      type: string
                    message:
                      type: string
                    object:
                      description: Object names what is at fault, as Kind/name.
                      type: string
                    pods:
                      description: Pods counts them. It is zero for a verdict on the
                        whole workload.
                      format: int32
                      type: integer
                    reason:
                      description: Reason identifies a verdict, an adjustment or an
                        event.
                      type: string
                    remedy:
                      description: Remedy holds the parts of a fix that has commands.
                      properties:
                        commands:
                          items:
                            description: Command is a program and its arguments, not
                              quoted.
                            items:
                              type: string
                            type: array
                          type: array
                        effect:
                          description: Effect says what the commands change. It is
                            empty if they only read.
                          type: string
                        text:
                          description: Text says what to do.
                          type: string
                      type: object
                    samplePods:
                      description: SamplePods names up to three.
                      items:
                        type: string
                      type: array
                    until:
                      description: Until is when a wait ends, if that is known.
                      format: date-time
                      type: string
                  required:
                  - effect
                  - message
                  - reason
                  type: object
                type: array
              watch:
                description: Watch is present while a container has less than its
                  original size.
                properties:
                  failure:
                    description: Failure says why nothing can be read.
                    type: string
                  source:
                    description: |-
                      WatchSource is a copy of what a policy sets in metricsSource, so that the watch
                      can read on when the policy is invalid or gone. It holds no credential and names
                      no Secret, and it is resolved over the defaults as the policy was.
                    properties:
                      address:
                        description: Address, Matchers, LabelNames, MetricNames and
                          TLS are those of metricsSource.prometheus.
                        type: string
                      cloudwatch:
                        description: CloudWatchSource is a cluster's Container Insights
                          metrics.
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
                        type: string
                      credentialsOmitted:
                        description: |-
                          CredentialsOmitted is set if the policy had credentials of its own. A backend
                          that it named with them is left out too.
                        type: boolean
                      labelNames:
                        description: LabelNames are the labels that identify a container's
                          series.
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
                        type: object
                      metricNames:
                        description: MetricNames are the metrics that hold a container's
                          usage.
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
                      queryStep:
                        description: |-
                          Duration is a length of time such as 90s, 5m, 1h30m, 7d, 2w or 1d12h. It
                          stays text until it is parsed, so that a bad value cannot break a list.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 90s, 5m, 1h30m, 7d or
                            2w
                          rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                      rateWindow:
                        description: |-
                          Duration is a length of time such as 90s, 5m, 1h30m, 7d, 2w or 1d12h. It
                          stays text until it is parsed, so that a bad value cannot break a list.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 90s, 5m, 1h30m, 7d or
                            2w
                          rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ms|s|m|h|d|w))+)$')
                      tls:
                        description: PrometheusTLS says how to check the server's
                          certificate.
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
                  unseen:
                    description: Unseen lists the signals that the backend lacks for
                      some running container.
                    items:
                      description: WatchSignal is a kind of series in which the watch
                        sees harm.
                      type: string
                    type: array
                type: object
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.policy
    served: true
    storage: true
    subresources:
      status: {}
