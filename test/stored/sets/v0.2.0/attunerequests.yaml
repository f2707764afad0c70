apiVersion: attune.io/v1alpha1
items:
- apiVersion: attune.io/v1alpha1
  kind: AttuneRequest
  metadata:
    creationTimestamp: "2027-01-04T13:30:26Z"
    generation: 2
    name: deployment-mail
    namespace: shop
    resourceVersion: "613"
    uid: eec00868-4210-4b90-94db-fb20a3ef5902
  spec:
    kind: Deployment
    name: mail
    promote:
    - change: 1
      record: 078e6fe7-b6ea-43f1-a8ec-1c1d5a877239
    undo:
      at: "2027-01-04T13:30:26Z"
      to: previous
- apiVersion: attune.io/v1alpha1
  kind: AttuneRequest
  metadata:
    creationTimestamp: "2027-01-04T13:30:29Z"
    generation: 1
    name: deployment-queue
    namespace: shop
    resourceVersion: "757"
    uid: ad286059-dab2-4689-a5e6-79fe08d179cd
  spec:
    kind: Deployment
    name: queue
    resume:
      at: "2027-01-04T13:30:29Z"
kind: AttuneRequestList
metadata:
  continue: ""
  resourceVersion: "765"
