---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: attunerequests.attune.io
spec:
  group: attune.io
  names:
    categories:
    - attune
    kind: AttuneRequest
    listKind: AttuneRequestList
    plural: attunerequests
    singular: attunerequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.kind
      name: Kind
      type: string
    - jsonPath: .spec.name
      name: Workload
      type: string
    - jsonPath: .spec.paused
      name: Paused
      type: boolean
    - jsonPath: .spec.undo.to
      name: Undo
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          AttuneRequest is what people ask of the agent for one workload, whichever policy
          sizes it, if any. `kubectl attune pause`, `resume`, `promote` and `undo` write it.
          It has the name of the workload's record, less any partition.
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
            description: The workload, and what is asked for it.
            properties:
              kind:
                description: The workload's kind, as its record has it.
                type: string
              name:
                description: The workload's name.
                type: string
              paused:
                description: Stops new changes. Reverts and undos still run, and usage
                  is still read.
                type: boolean
              promote:
                description: The canary changes that go to all pods.
                items:
                  description: Promotion names one canary change.
                  properties:
                    change:
                      description: The number of its change.
                      format: int64
                      type: integer
                    record:
                      description: The UID of the record.
                      type: string
                  required:
                  - change
                  - record
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              resume:
                description: Has the agent forget reverted sizes and edit wars, once.
                properties:
                  at:
                    description: When it was asked for.
                    format: date-time
                    type: string
                  retryHarmed:
                    description: Also lets the sizes that did harm until then be tried
                      again.
                    type: boolean
                required:
                - at
                type: object
              resumeDecreases:
                description: The brake forgets its stops and the harm in the namespace
                  up to this time.
                format: date-time
                type: string
              undo:
                description: Takes the workload back to an earlier size, and holds
                  it there until this is removed.
                properties:
                  at:
                    description: When it was asked for. Another time makes it another
                      undo.
                    format: date-time
                    type: string
                  recreate:
                    description: Evicts the pods that cannot go back in place, within
                      their PodDisruptionBudgets.
                    type: boolean
                  sizes:
                    additionalProperties:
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
                    description: For an earlier size, that of each record by its name.
                      A record that is not listed gets its original size.
                    type: object
                  to:
                    description: The size before the last change, the pod template's,
                      the original one, or that in sizes.
                    enum:
                    - previous
                    - template
                    - original
                    - earlier
                    type: string
                required:
                - at
                - to
                type: object
            required:
            - kind
            - name
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
