apiVersion: coordination.k8s.io/v1
items:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    annotations:
      attune.io/agent: '{"version":"dev","algorithm":3,"user":"system:serviceaccount:attune-system:shop","groups":["system:serviceaccounts","system:serviceaccounts:attune-system","system:authenticated"],"pod":"attune-0","startedAt":"2027-01-04T11:53:14Z","watchNamespaces":["shop"],"shard":{"index":0,"count":1},"flags":{"allowLoopbackEndpoints":true,"enableWebhooks":true,"leaderElect":false,"maxPrometheusSeries":5000,"prometheusTimeout":"5m0s","webhookName":"shop","webhookIssueCertificate":true},"upkeep":[{"duty":"FleetReport","kind":"ConfigMap","name":"shop-fleet-report","state":"Current"}]}'
    creationTimestamp: "2027-01-04T11:53:14Z"
    labels:
      app.kubernetes.io/component: heartbeat
      app.kubernetes.io/name: attune
      attune.io/shards: "1"
    name: attune-agent
    namespace: attune-system
    resourceVersion: "629"
    uid: 9aedba29-da93-48b3-8cc8-58efbbff505e
  spec:
    holderIdentity: attune-0
    leaseDurationSeconds: 90
    renewTime: "2027-01-04T11:53:34.809044Z"
kind: LeaseList
metadata:
  resourceVersion: "791"
