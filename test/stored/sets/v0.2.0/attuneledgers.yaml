apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneLedger
  metadata:
    creationTimestamp: "2027-01-04T13:30:24Z"
    generation: 2
    name: ledger-0
    namespace: shop
    resourceVersion: "765"
    uid: 3f3f4770-fd49-49f6-a186-6cf06c94fc1e
  spec:
    entries:
    - kind: Deployment
      labels:
        app: cart
      name: cart
      policy: cart
      rate:
        freed:
          cpu: 200m
          memory: 307Mi
          monthlyMicros: 6934287
      record: deployment-cart
      since: "2027-01-04T13:30:22Z"
      start: "2027-01-04T13:30:22Z"
    - kind: Deployment
      labels:
        app: checkout
      name: checkout
      policy: checkout
      rate:
        freed:
          cpu: 200m
          memory: 307Mi
          monthlyMicros: 6934287
      record: deployment-checkout
      since: "2027-01-04T13:30:22Z"
      start: "2027-01-04T13:30:22Z"
    - days:
      - 1
      freed:
        mebibyteSeconds:
        - 93328
        micros:
        - 803
        millicoreSeconds:
        - 60800
      kind: Deployment
      labels:
        app: mail
      name: mail
      policy: mail
      record: deployment-mail
      since: "2027-01-04T13:35:26Z"
      start: "2027-01-04T13:30:22Z"
    - days:
      - 1
      freed:
        mebibyteSeconds:
        - 93635
        micros:
        - 805
        millicoreSeconds:
        - 61000
      kind: Deployment
      labels:
        app: search
      name: search
      policy: search
      rate:
        added:
          cpu: 100m
          monthlyMicros: 2920000
        freed:
          memory: 307Mi
          monthlyMicros: 1094287
      record: deployment-search
      since: "2027-01-04T13:35:27Z"
      start: "2027-01-04T13:30:22Z"
    - kind: Deployment
      labels:
        app: web
      name: web
      policy: web
      rate:
        freed:
          cpu: 200m
          memory: 307Mi
          monthlyMicros: 6934287
      record: deployment-web
      since: "2027-01-04T13:30:24Z"
      start: "2027-01-04T13:30:24Z"
    - kind: Deployment
      labels:
        app: ledger
      name: ledger
      policy: ledger
      rate:
        freed:
          cpu: 200m
          memory: 307Mi
          monthlyMicros: 6934287
      record: deployment-ledger
      since: "2027-01-04T13:35:28Z"
      start: "2027-01-04T13:35:28Z"
    - days:
      - 1
      freed:
        mebibyteSeconds:
        - 307
        micros:
        - 2
        millicoreSeconds:
        - 200
      kind: Deployment
      labels:
        app: queue
      name: queue
      policy: queue
      record: deployment-queue
      since: "2027-01-04T13:35:29Z"
      start: "2027-01-04T13:35:28Z"
    - kind: Deployment
      labels:
        app: worker
      name: worker
      policy: worker
      rate:
        added:
          memory: 205Mi
          monthlyMicros: 730712
      record: deployment-worker
      since: "2027-01-04T13:35:27Z"
      start: "2027-01-04T13:35:27Z"
    format: 1
    namespace: shop
    namespaceLabels:
      attune.io/initial-sizing: enabled
      kubernetes.io/metadata.name: shop
    namespaceUID: 28acdd14-42ac-47c7-8479-53977df07170
    number: 0
    observedAt: "2027-01-04T13:35:36Z"
    revision: 2
kind: AttuneLedgerList
metadata:
  continue: ""
  resourceVersion: "765"
