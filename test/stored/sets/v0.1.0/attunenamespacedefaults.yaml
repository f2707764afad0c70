apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneNamespaceDefaults
  metadata:
    creationTimestamp: "2026-12-25T11:48:39Z"
    generation: 1
    name: team
    namespace: shop
    resourceVersion: "250"
    uid: 02677a29-af8b-4d48-bb8b-ce4fcbff2b39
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
  resourceVersion: "713"
