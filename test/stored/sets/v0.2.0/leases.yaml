apiVersion: coordination.k8s.io/v1
items:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    annotations:
      attune.io/agent: '{"version":"dev","algorithm":3,"user":"system:serviceaccount:attune-system:shop","groups":["system:serviceaccounts","system:serviceaccounts:attune-system","system:authenticated"],"pod":"attune-0","startedAt":"2027-01-04T13:30:19Z","watchNamespaces":["shop"],"shard":{"index":0,"count":1},"flags":{"allowLoopbackEndpoints":true,"enableWebhooks":true,"leaderElect":false,"maxPrometheusSeries":5000,"prometheusTimeout":"5m0s","webhookName":"shop","webhookIssueCertificate":true}}'
    creationTimestamp: "2027-01-04T13:30:19Z"
    labels:
      app.kubernetes.io/component: heartbeat
      app.kubernetes.io/name: attune
      attune.io/shards: "1"
    name: attune-agent
    namespace: attune-system
    resourceVersion: "437"
    uid: b7959097-2471-4cec-8183-8017a94b99a2
  spec:
    holderIdentity: attune-0
    leaseDurationSeconds: 90
    renewTime: "2027-01-04T13:30:19.612771Z"
kind: LeaseList
metadata:
  resourceVersion: "765"
