apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneNamespaceDefaults
  metadata:
    creationTimestamp: "2027-01-04T11:36:06Z"
    generation: 1
    name: team
    namespace: shop
    resourceVersion: "261"
    uid: dcd8d9f6-7429-49c7-a4f2-35c0ba1a2a66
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
  resourceVersion: "762"
