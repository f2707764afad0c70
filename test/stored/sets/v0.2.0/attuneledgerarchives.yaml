apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneLedgerArchive
  metadata:
    creationTimestamp: "2027-01-04T11:36:12Z"
    generation: 2
    labels:
      attune.io/ledger-namespace: shop
    name: shop.e3bdad77.0
    resourceVersion: "761"
    uid: 2b840e2a-8cac-49d0-944a-f1e7946cf70a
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
      since: "2027-01-04T11:36:10Z"
      start: "2027-01-04T11:36:10Z"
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
      since: "2027-01-04T11:36:10Z"
      start: "2027-01-04T11:36:10Z"
    - days:
      - 1
      freed:
        mebibyteSeconds:
        - 93328
        micros:
        - 802
        millicoreSeconds:
        - 60800
      kind: Deployment
      labels:
        app: mail
      name: mail
      policy: mail
      record: deployment-mail
      since: "2027-01-04T11:41:14Z"
      start: "2027-01-04T11:36:10Z"
    - days:
      - 1
      freed:
        mebibyteSeconds:
        - 93328
        micros:
        - 802
        millicoreSeconds:
        - 60800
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
      since: "2027-01-04T11:41:14Z"
      start: "2027-01-04T11:36:10Z"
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
      since: "2027-01-04T11:36:12Z"
      start: "2027-01-04T11:36:12Z"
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
      since: "2027-01-04T11:41:15Z"
      start: "2027-01-04T11:41:15Z"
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
      since: "2027-01-04T11:41:15Z"
      start: "2027-01-04T11:41:15Z"
    format: 1
    namespace: shop
    namespaceLabels:
      attune.io/initial-sizing: enabled
      kubernetes.io/metadata.name: shop
    namespaceUID: e3bdad77-2340-4217-800d-24347be50faa
    number: 0
    observedAt: "2027-01-04T11:41:24Z"
    revision: 2
kind: AttuneLedgerArchiveList
metadata:
  continue: ""
  resourceVersion: "762"
