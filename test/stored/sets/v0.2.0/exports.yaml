apiVersion: v1
items:
- apiVersion: v1
  data:
    app.confidence: "1"
    app.cpu-request: 300m
    app.memory-limit: 1300Mi
    app.memory-request: 650Mi
    kind: Deployment
    last-updated: "2027-01-04T11:53:16Z"
    namespace: shop
    policy: catalog
    schema-version: v1
    workload: catalog
  kind: ConfigMap
  metadata:
    creationTimestamp: "2027-01-04T11:53:17Z"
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
      uid: e9de6ccf-1e9e-4134-b36a-ded51bde15b5
    resourceVersion: "510"
    uid: 464b0942-49d2-4329-8742-02bec43a191b
kind: ConfigMapList
metadata:
  resourceVersion: "791"
