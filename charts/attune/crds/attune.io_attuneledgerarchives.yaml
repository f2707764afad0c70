---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: attuneledgerarchives.attune.io
spec:
  group: attune.io
  names:
    kind: AttuneLedgerArchive
    listKind: AttuneLedgerArchiveList
    plural: attuneledgerarchives
    singular: attuneledgerarchive
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.namespace
      name: Namespace
      type: string
    - jsonPath: .spec.namespaceDeleted
      name: Deleted
      type: boolean
    - jsonPath: .spec.observedAt
      name: Observed
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: AttuneLedgerArchive is the copy of an AttuneLedger that outlives
          its namespace.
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
            description: LedgerPage holds all 13 months of some workloads, so that
              no write spans two objects.
            properties:
              absorbed:
                description: Absorbed lists the archives that this page now stands
                  for, and that may not be deleted yet.
                items:
                  description: |-
                    UID is a type that holds unique ID values, including UUIDs.  Because we
                    don't ONLY use UUIDs, this is an alias to string.  Being a type captures
                    intent and helps make sure that UIDs and names do not get conflated.
                  type: string
                type: array
              entries:
                items:
                  description: LedgerEntry holds a workload's amounts up to Since,
                    and its rate from then on.
                  properties:
                    added:
                      description: LedgerAmounts holds a total for each span of days.
                        A list of zeros is left out.
                      properties:
                        mebibyteSeconds:
                          items:
                            format: int64
                            type: integer
                          type: array
                        micros:
                          items:
                            format: int64
                            type: integer
                          type: array
                        millicoreSeconds:
                          items:
                            format: int64
                            type: integer
                          type: array
                      type: object
                    days:
                      description: Days holds the length of each span, from Start's
                        day in UTC.
                      items:
                        format: int64
                        type: integer
                      type: array
                    ended:
                      description: Ended is set once the record is gone.
                      type: boolean
                    freed:
                      description: LedgerAmounts holds a total for each span of days.
                        A list of zeros is left out.
                      properties:
                        mebibyteSeconds:
                          items:
                            format: int64
                            type: integer
                          type: array
                        micros:
                          items:
                            format: int64
                            type: integer
                          type: array
                        millicoreSeconds:
                          items:
                            format: int64
                            type: integer
                          type: array
                      type: object
                    kind:
                      description: |-
                        WorkloadKind is a workload's kind. The seven known kinds go by their names alone. Any
                        other carries its API group, as kubectl writes it: Cluster.postgresql.cnpg.io.
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      type: object
                    merged:
                      description: Merged counts the deleted workloads that share
                        this entry, to save space.
                      format: int64
                      type: integer
                    name:
                      type: string
                    namespace:
                      description: Namespace is set only on a page that has none.
                      type: string
                    policy:
                      description: Policy and Labels are the last that the workload
                        had.
                      type: string
                    rate:
                      description: Rate is what the running pods have less, and more,
                        than their original size.
                      properties:
                        added:
                          description: LedgerRate is an amount of requests, with its
                            price.
                          properties:
                            cpu:
                              type: string
                            memory:
                              type: string
                            monthlyMicros:
                              description: MonthlyMicros is in millionths of a dollar,
                                for 730 hours.
                              format: int64
                              type: integer
                          type: object
                        freed:
                          description: LedgerRate is an amount of requests, with its
                            price.
                          properties:
                            cpu:
                              type: string
                            memory:
                              type: string
                            monthlyMicros:
                              description: MonthlyMicros is in millionths of a dollar,
                                for 730 hours.
                              format: int64
                              type: integer
                          type: object
                      type: object
                    record:
                      description: Record names the AttuneWorkload. Record, Kind and
                        Name are empty where Merged is set.
                      type: string
                    since:
                      description: Since is when the rate last changed.
                      format: date-time
                      type: string
                    start:
                      description: Start is when the amounts begin.
                      format: date-time
                      type: string
                  required:
                  - since
                  - start
                  type: object
                type: array
              format:
                description: Format is the version of this layout.
                format: int32
                type: integer
              gaps:
                description: Gaps lists the periods in which the agent was down, and
                  the amounts are estimated.
                items:
                  description: Period is a stretch of time.
                  properties:
                    from:
                      format: date-time
                      type: string
                    to:
                      format: date-time
                      type: string
                  required:
                  - from
                  - to
                  type: object
                type: array
              monthlyBefore:
                description: MonthlyBefore is the day before which they are kept by
                  the month.
                format: date-time
                type: string
              namespace:
                description: Namespace is empty on the page that takes over the oldest
                  deleted namespaces.
                type: string
              namespaceDeleted:
                type: boolean
              namespaceLabels:
                additionalProperties:
                  type: string
                type: object
              namespaceUID:
                description: NamespaceUID keeps a new namespace from inheriting the
                  ledger of a deleted namesake.
                type: string
              number:
                description: Number tells a namespace's pages apart.
                format: int32
                type: integer
              observedAt:
                description: ObservedAt is when the agent last found all the namespace's
                  rates to hold.
                format: date-time
                type: string
              revision:
                description: Revision rises with each change of the entries. Of two
                  copies, the higher counts.
                format: int64
                type: integer
              weeklyBefore:
                description: WeeklyBefore is the day before which amounts are kept
                  by the week, to save space.
                format: date-time
                type: string
            required:
            - format
            - number
            - observedAt
            - revision
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
