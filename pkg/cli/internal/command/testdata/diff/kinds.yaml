apiVersion: batch/v1
kind: CronJob
metadata: {namespace: shop, name: nightly}
spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: app, resources: {limits: {cpu: "2", memory: 129e6}}}]}}}}}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: once}
spec: {template: {spec: {containers: [{name: app, resources: {requests: {cpu: "2"}}}]}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {namespace: shop, name: inline}
spec: {template: {spec: {containers: [{name: app, image: app, resources: {requests: {cpu: "2"}}}, {name: other, image: other}]}}}
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {namespace: shop, name: referring}
spec: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: holder}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: holder}
spec:
  template:
    spec:
      resources: {requests: {cpu: 200m}}
      containers: [{name: app, resources: {requests: {cpu: 200m}}}]
