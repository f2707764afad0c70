apiVersion: v1
items:
- apiVersion: v1
  data:
    app.confidence: "1"
    app.cpu-request: 300m
    app.memory-limit: 1300Mi
    app.memory-request: 650Mi
    kind: Deployment
    last-updated: "2027-01-04T11:36:12Z"
    namespace: shop
    policy: catalog
    schema-version: v1
    workload: catalog
  kind: ConfigMap
  metadata:
    creationTimestamp: "2027-01-04T11:36:12Z"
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
      uid: b95390f2-2bc8-49fc-860e-1a3620bcdc73
    resourceVersion: "538"
    uid: 095afa16-9ee1-4d54-abdd-a87ed94eecff
kind: ConfigMapList
metadata:
  resourceVersion: "762"
