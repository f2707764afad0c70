apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneDefaults
  metadata:
    creationTimestamp: "2027-01-04T13:30:18Z"
    generation: 1
    name: shop-wide
    resourceVersion: "259"
    uid: 8e895000-4df9-47d1-8fac-48908f1d34ba
  spec:
    costPricing:
      cpuPerCoreHour: "0.04"
      memoryPerGiBHour: "0.005"
    cpu:
      maxAllowed: 8
kind: AttuneDefaultsList
metadata:
  continue: ""
  resourceVersion: "765"
