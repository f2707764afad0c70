apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneDefaults
  metadata:
    creationTimestamp: "2027-01-04T11:36:06Z"
    generation: 1
    name: shop-wide
    resourceVersion: "260"
    uid: 17af8be4-8d29-42a1-a586-7f2c0d917be8
  spec:
    costPricing:
      cpuPerCoreHour: "0.04"
      memoryPerGiBHour: "0.005"
    cpu:
      maxAllowed: 8
kind: AttuneDefaultsList
metadata:
  continue: ""
  resourceVersion: "762"
