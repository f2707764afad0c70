apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneLedger
  metadata:
    creationTimestamp: "2027-01-04T11:53:20Z"
    generation: 2
    name: ledger-0
    namespace: shop
    resourceVersion: "791"
    uid: 8028ce23-30af-4c16-bb90-1fc0c5600db8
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
      since: "2027-01-04T11:53:17Z"
      start: "2027-01-04T11:53:17Z"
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
      since: "2027-01-04T11:53:16Z"
      start: "2027-01-04T11:53:16Z"
    - days:
      - 1
      freed:
        mebibyteSeconds:
        - 98547
        micros:
        - 847
        millicoreSeconds:
        - 64200
      kind: Deployment
      labels:
        app: mail
      name: mail
      policy: mail
      record: deployment-mail
      since: "2027-01-04T11:58:38Z"
      start: "2027-01-04T11:53:17Z"
    - days:
      - 1
      freed:
        mebibyteSeconds:
        - 98547
        micros:
        - 847
        millicoreSeconds:
        - 64200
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
      since: "2027-01-04T11:58:38Z"
      start: "2027-01-04T11:53:17Z"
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
      since: "2027-01-04T11:53:19Z"
      start: "2027-01-04T11:53:19Z"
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
      since: "2027-01-04T11:58:40Z"
      start: "2027-01-04T11:58:40Z"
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
      since: "2027-01-04T11:58:39Z"
      start: "2027-01-04T11:58:39Z"
    format: 1
    namespace: shop
    namespaceLabels:
      attune.io/initial-sizing: enabled
      kubernetes.io/metadata.name: shop
    namespaceUID: a9a99ad3-cbb4-4e00-862b-53af71ce00b5
    number: 0
    observedAt: "2027-01-04T11:58:49Z"
    revision: 2
kind: AttuneLedgerList
metadata:
  continue: ""
  resourceVersion: "791"
