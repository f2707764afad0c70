apiVersion: coordination.k8s.io/v1
items:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    annotations:
      attune.io/agent: '{"version":"dev","algorithm":3,"user":"system:serviceaccount:attune-system:shop","groups":["system:serviceaccounts","system:serviceaccounts:attune-system","system:authenticated"],"pod":"attune-0","startedAt":"2027-01-04T11:36:07Z","watchNamespaces":["shop"],"shard":{"index":0,"count":1},"flags":{"allowLoopbackEndpoints":true,"enableWebhooks":true,"leaderElect":false,"maxPrometheusSeries":5000,"prometheusTimeout":"5m0s","webhookName":"shop","webhookIssueCertificate":true}}'
    creationTimestamp: "2027-01-04T11:36:07Z"
    labels:
      app.kubernetes.io/component: heartbeat
      app.kubernetes.io/name: attune
      attune.io/shards: "1"
    name: attune-agent
    namespace: attune-system
    resourceVersion: "432"
    uid: d2d2bf1e-1781-4897-a29f-9c07d60f2586
  spec:
    holderIdentity: attune-0
    leaseDurationSeconds: 90
    renewTime: "2027-01-04T11:36:07.610595Z"
kind: LeaseList
metadata:
  resourceVersion: "762"
