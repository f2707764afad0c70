apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneDefaults
  metadata:
    creationTimestamp: "2027-01-04T11:53:09Z"
    generation: 1
    name: shop-wide
    resourceVersion: "261"
    uid: 9a6b4c38-cc5a-459c-8199-9d4dfe1f8821
  spec:
    costPricing:
      cpuPerCoreHour: "0.04"
      memoryPerGiBHour: "0.005"
    cpu:
      maxAllowed: 8
kind: AttuneDefaultsList
metadata:
  continue: ""
  resourceVersion: "791"
