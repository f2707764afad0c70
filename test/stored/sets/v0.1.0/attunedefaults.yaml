apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneDefaults
  metadata:
    creationTimestamp: "2026-12-25T11:48:39Z"
    generation: 1
    name: shop-wide
    resourceVersion: "249"
    uid: b7250cd5-2acb-493f-9e34-30ff796054d1
  spec:
    costPricing:
      cpuPerCoreHour: "0.04"
      memoryPerGiBHour: "0.005"
    cpu:
      maxAllowed: 8
kind: AttuneDefaultsList
metadata:
  continue: ""
  resourceVersion: "713"
