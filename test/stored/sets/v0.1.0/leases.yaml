apiVersion: coordination.k8s.io/v1
items:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    annotations:
      attune.io/agent: '{"version":"dev","algorithm":1,"user":"system:serviceaccount:attune-system:shop","groups":["system:serviceaccounts","system:serviceaccounts:attune-system","system:authenticated"],"pod":"attune-0","startedAt":"2026-12-25T11:48:49Z","watchNamespaces":["shop"],"shard":{"index":0,"count":1},"flags":{"allowLoopbackEndpoints":true,"enableWebhooks":true,"leaderElect":false,"maxPrometheusSeries":5000,"prometheusTimeout":"5m0s"},"upkeep":[{"duty":"FleetReport","kind":"ConfigMap","name":"shop-fleet-report","state":"Current"}]}'
    creationTimestamp: "2026-12-25T11:48:49Z"
    labels:
      app.kubernetes.io/component: heartbeat
      app.kubernetes.io/name: attune
      attune.io/shards: "1"
    name: attune-agent
    namespace: attune-system
    resourceVersion: "574"
    uid: 0a560594-12b2-4ea4-9966-b97667dbb6ce
  spec:
    holderIdentity: attune-0
    leaseDurationSeconds: 90
    renewTime: "2026-12-25T11:50:10.127790Z"
kind: LeaseList
metadata:
  resourceVersion: "713"
