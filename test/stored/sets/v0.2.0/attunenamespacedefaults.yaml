apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneNamespaceDefaults
  metadata:
    creationTimestamp: "2027-01-04T11:53:09Z"
    generation: 1
    name: team
    namespace: shop
    resourceVersion: "262"
    uid: 31f0d30f-11ef-4de0-9f3c-94349d1db2ae
  spec:
    memory:
      allowDecrease: true
      controlledValues: RequestsAndLimits
      minAllowed: 64Mi
    updateStrategy:
      cooldown: 1d
kind: AttuneNamespaceDefaultsList
metadata:
  continue: ""
  resourceVersion: "791"
