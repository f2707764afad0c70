apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneRequest
  metadata:
    creationTimestamp: "2027-01-04T11:53:38Z"
    generation: 2
    name: deployment-mail
    namespace: shop
    resourceVersion: "635"
    uid: e867684a-1c27-4634-a62b-a9e2acceb4fb
  spec:
    kind: Deployment
    name: mail
    promote:
    - change: 1
      record: 65d893ee-5bb3-4427-a856-a058834d4d18
    undo:
      at: "2027-01-04T11:53:38Z"
      to: previous
- apiVersion: attune.io/v1alpha1
  kind: AttuneRequest
  metadata:
    creationTimestamp: "2027-01-04T11:53:41Z"
    generation: 1
    name: deployment-queue
    namespace: shop
    resourceVersion: "778"
    uid: d0201516-db8c-4987-ae8e-fad5cd9c343c
  spec:
    kind: Deployment
    name: queue
    resume:
      at: "2027-01-04T11:53:41Z"
kind: AttuneRequestList
metadata:
  continue: ""
  resourceVersion: "791"
