apiVersion: v1
kind: Node
metadata:
  name: general-1
  labels: {eks.amazonaws.com/nodegroup: general, node.kubernetes.io/instance-type: m6i.xlarge}
status: {allocatable: {cpu: '4', memory: 16Gi, pods: '58'}}
---
apiVersion: v1
kind: Node
metadata:
  name: general-2
  labels: {eks.amazonaws.com/nodegroup: general, node.kubernetes.io/instance-type: m6i.xlarge}
status: {allocatable: {cpu: '4', memory: 16Gi, pods: '58'}}
---
apiVersion: v1
kind: Node
metadata:
  name: general-9
  labels: {eks.amazonaws.com/nodegroup: general, node.kubernetes.io/instance-type: m6i.xlarge, eks.amazonaws.com/capacityType: SPOT}
status: {allocatable: {cpu: '4', memory: 16Gi, pods: '58'}}
---
apiVersion: v1
kind: Node
metadata:
  name: general-10
  labels: {eks.amazonaws.com/nodegroup: general, node.kubernetes.io/instance-type: m6i.xlarge}
status: {allocatable: {cpu: '4', memory: 16Gi, pods: '58'}}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {eks.amazonaws.com/nodegroup: gpu, node.kubernetes.io/instance-type: g5.xlarge}
spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
status: {allocatable: {cpu: '4', memory: 16Gi, pods: '58', nvidia.com/gpu: '1'}}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: debug}
spec:
  nodeName: general-1
  containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: web-1, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: '1', controller: true}]}
spec:
  nodeName: general-2
  containers: [{name: app, resources: {requests: {cpu: '2', memory: 4Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: web-2, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: '1', controller: true}]}
spec:
  nodeName: general-9
  containers: [{name: app, resources: {requests: {cpu: '2', memory: 4Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: db-0, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: '1', controller: true}]}
spec:
  nodeName: general-10
  containers: [{name: app, resources: {requests: {cpu: 500m, memory: 6Gi}}}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: db}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: db}
spec: {volumeName: db}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: db}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {namespace: shop, name: train}
spec:
  schedule: 0 2 * * *
  jobTemplate:
    spec:
      template:
        spec:
          tolerations: [{key: nvidia.com/gpu, operator: Exists}]
          containers: [{name: app, resources: {limits: {nvidia.com/gpu: '1'}}}]
