apiVersion: v1
items:
- apiVersion: v1
  data:
    app.confidence: "1"
    app.cpu-request: 300m
    app.memory-limit: 1300Mi
    app.memory-request: 650Mi
    kind: Deployment
    last-updated: "2027-01-04T13:30:23Z"
    namespace: shop
    policy: catalog
    schema-version: v1
    workload: catalog
  kind: ConfigMap
  metadata:
    creationTimestamp: "2027-01-04T13:30:23Z"
    labels:
      attune.io/export: v1
      attune.io/export-policy: catalog--652f550162
      attune.io/export-record: deployment-catalog
    name: catalog-catalog-recommendations
    namespace: shop
    ownerReferences:
    - apiVersion: attune.io/v1alpha1
      controller: true
      kind: AttunePolicy
      name: catalog
      uid: fdca4174-c4dc-48c8-a01d-40f7edae2a1e
    resourceVersion: "535"
    uid: e2e32331-376c-4c6b-8986-c8b4e75cbd40
kind: ConfigMapList
metadata:
  resourceVersion: "765"
