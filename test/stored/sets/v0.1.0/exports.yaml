apiVersion: v1
items:
- apiVersion: v1
  data:
    app.confidence: "1"
    app.cpu-request: 267m
    app.memory-limit: 1186Mi
    app.memory-request: 593Mi
    kind: Deployment
    last-updated: "2026-12-25T11:48:52Z"
    namespace: shop
    policy: catalog
    schema-version: v1
    workload: catalog
  kind: ConfigMap
  metadata:
    creationTimestamp: "2026-12-25T11:48:52Z"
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
      uid: eae46b97-5ac1-4389-9fd7-95aa8fd6ae36
    resourceVersion: "444"
    uid: fe54bbf0-b9fc-4a6c-8c49-f09028019811
kind: ConfigMapList
metadata:
  resourceVersion: "713"
