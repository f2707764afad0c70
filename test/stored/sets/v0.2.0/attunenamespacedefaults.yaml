apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneNamespaceDefaults
  metadata:
    creationTimestamp: "2027-01-04T13:30:18Z"
    generation: 1
    name: team
    namespace: shop
    resourceVersion: "261"
    uid: 71eca3d1-699b-4269-8942-865a7d500f06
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
  resourceVersion: "765"
