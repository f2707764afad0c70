apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneRequest
  metadata:
    creationTimestamp: "2027-01-04T11:36:13Z"
    generation: 2
    name: deployment-mail
    namespace: shop
    resourceVersion: "605"
    uid: ce1acc1c-27d1-464e-8878-4e7974d64986
  spec:
    kind: Deployment
    name: mail
    promote:
    - change: 1
      record: cdcbfe46-ef84-41cd-8acb-ad94a588ff1d
    undo:
      at: "2027-01-04T11:36:14Z"
      to: previous
- apiVersion: attune.io/v1alpha1
  kind: AttuneRequest
  metadata:
    creationTimestamp: "2027-01-04T11:36:16Z"
    generation: 1
    name: deployment-queue
    namespace: shop
    resourceVersion: "753"
    uid: 8a5d9dec-035b-43d4-80ae-c73aea9b0a4c
  spec:
    kind: Deployment
    name: queue
    resume:
      at: "2027-01-04T11:36:16Z"
kind: AttuneRequestList
metadata:
  continue: ""
  resourceVersion: "762"
