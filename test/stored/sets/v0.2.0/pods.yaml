apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T11:36:10Z","since":"2027-01-04T11:36:10Z"}'
    creationTimestamp: "2027-01-04T11:36:06Z"
    generateName: cart-574c7f598b-
    generation: 2
    labels:
      app: cart
      pod-template-hash: 574c7f598b
    name: cart-574c7f598b-5q8zc
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-574c7f598b
      uid: a7757751-1003-4cf7-a273-fe54d48d83c0
    resourceVersion: "549"
    uid: 269f5fa3-2764-419a-9cd0-acd78adc6be2
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 1434Mi
        requests:
          cpu: 300m
          memory: 717Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-fdgvs
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-fdgvs
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://269f5fa3-2764-419a-9cd0-acd78adc6be2-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        limits:
          memory: 1434Mi
        requests:
          cpu: 300m
          memory: 717Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:06Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.4
    podIPs:
    - ip: 10.244.0.4
    qosClass: Burstable
    startTime: "2027-01-04T11:36:06Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T11:36:06Z"
    generateName: cart-574c7f598b-
    generation: 1
    labels:
      app: cart
      pod-template-hash: 574c7f598b
    name: cart-574c7f598b-fzrh4
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-574c7f598b
      uid: a7757751-1003-4cf7-a273-fe54d48d83c0
    resourceVersion: "275"
    uid: deb4a64a-5296-4496-a629-d70f0fc8b23d
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-fm6cw
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-fm6cw
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://deb4a64a-5296-4496-a629-d70f0fc8b23d-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:06Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.3
    podIPs:
    - ip: 10.244.0.3
    qosClass: Burstable
    startTime: "2027-01-04T11:36:06Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T11:36:06Z"
    generateName: catalog-67df99bd9-
    generation: 1
    labels:
      app: catalog
      pod-template-hash: 67df99bd9
    name: catalog-67df99bd9-rql88
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: catalog-67df99bd9
      uid: 3c743456-c489-4576-ad9c-c1f6dc79e07f
    resourceVersion: "293"
    uid: 2b1d6d41-4c50-4f3f-a33d-d425aeb353e9
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-qzkdq
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-qzkdq
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:06Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://2b1d6d41-4c50-4f3f-a33d-d425aeb353e9-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:06Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.5
    podIPs:
    - ip: 10.244.0.5
    qosClass: Burstable
    startTime: "2027-01-04T11:36:06Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/initial-sizing-skipped: 'AlreadySized: it already had the wanted size,
        or as near as its limits allow'
      attune.io/policy: checkout
      attune.io/resized-at: "2027-01-04T11:41:13Z"
      attune.io/trial: '{"change":1,"cause":"Template","phase":"Observing","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T11:41:13Z","since":"2027-01-04T11:41:13Z"}'
    creationTimestamp: "2027-01-04T11:36:13Z"
    generateName: checkout-99879d69f-
    generation: 1
    labels:
      app: checkout
      attune.io/tracked: "true"
      pod-template-hash: 99879d69f
    name: checkout-99879d69f-swpp8
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-99879d69f
      uid: 93fed5d1-e422-4811-b407-e396ba046b6e
    resourceVersion: "595"
    uid: df10e5fd-9000-4712-8882-437f311ea4d7
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 1434Mi
        requests:
          cpu: 300m
          memory: 717Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-tgvsc
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-tgvsc
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:13Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:13Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:13Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:13Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:13Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://df10e5fd-9000-4712-8882-437f311ea4d7-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        limits:
          memory: 1434Mi
        requests:
          cpu: 300m
          memory: 717Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:13Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.14
    podIPs:
    - ip: 10.244.0.14
    qosClass: Burstable
    startTime: "2027-01-04T11:36:13Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/harmed-sizes: '[{"container":"app","resource":"memory","request":751828992,"limit":1503657984,"needed":576716800,"harm":"oomkill","pod":"ledger-7bf9c76f5f-qcllp","detail":"it
        was OOM-killed","at":"2027-01-04T11:41:15Z","change":2}]'
      attune.io/policy: ledger
      attune.io/resized-at: "2027-01-04T11:41:15Z"
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Reverting","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"via":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2027-01-04T11:41:15Z","since":"2027-01-04T11:41:15Z","restarts":{"app":1},"harm":"oomkill","unconfirmed":["app"]}'
    creationTimestamp: "2027-01-04T11:36:07Z"
    generateName: ledger-7bf9c76f5f-
    generation: 3
    labels:
      app: ledger
      attune.io/tracked: "true"
      pod-template-hash: 7bf9c76f5f
    name: ledger-7bf9c76f5f-qcllp
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: ledger-7bf9c76f5f
      uid: 456932b7-590b-4879-a326-0a77bb6a79ed
    resourceVersion: "715"
    uid: 2483c2a5-dcf1-459d-ab85-12a5395276f5
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-dcx5q
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-dcx5q
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:15Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:15Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    - lastProbeTime: "2027-01-04T11:36:16Z"
      lastTransitionTime: "2027-01-04T11:36:16Z"
      observedGeneration: 3
      status: "True"
      type: PodResizeInProgress
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://2483c2a5-dcf1-459d-ab85-12a5395276f5-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://2483c2a5-dcf1-459d-ab85-12a5395276f5-app-0
          exitCode: 137
          finishedAt: "2027-01-04T11:36:15Z"
          reason: OOMKilled
          startedAt: "2027-01-04T11:36:07Z"
      name: app
      ready: true
      resources:
        limits:
          memory: 1434Mi
        requests:
          cpu: 300m
          memory: 717Mi
      restartCount: 1
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:15Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.7
    podIPs:
    - ip: 10.244.0.7
    qosClass: Burstable
    startTime: "2027-01-04T11:36:07Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T11:36:07Z"
    generateName: logs-78955b54cc-
    generation: 1
    labels:
      app: logs
      pod-template-hash: 78955b54cc
    name: logs-78955b54cc-wljwh
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: logs-78955b54cc
      uid: 86fe5307-4fd0-406d-a62c-4df063812b3a
    resourceVersion: "332"
    uid: ed740f18-fe40-4860-901e-ccaadd9db33c
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-llpzj
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-llpzj
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://ed740f18-fe40-4860-901e-ccaadd9db33c-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:07Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.8
    podIPs:
    - ip: 10.244.0.8
    qosClass: Burstable
    startTime: "2027-01-04T11:36:07Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":2,"cause":"Undo","phase":"Passed","from":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2027-01-04T11:41:14Z","since":"2027-01-04T11:41:14Z"}'
    creationTimestamp: "2027-01-04T11:36:07Z"
    generateName: mail-65857f579c-
    generation: 3
    labels:
      app: mail
      pod-template-hash: 65857f579c
    name: mail-65857f579c-rshnw
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: mail-65857f579c
      uid: f32475cc-10d7-4059-a8c1-fa552f394d58
    resourceVersion: "617"
    uid: b67b8cd1-2d4e-4610-9fbb-0d835baf296f
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-xrn2x
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-xrn2x
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://b67b8cd1-2d4e-4610-9fbb-0d835baf296f-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:07Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.9
    podIPs:
    - ip: 10.244.0.9
    qosClass: Burstable
    startTime: "2027-01-04T11:36:07Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/harmed-sizes: '[{"container":"app","resource":"memory","request":751828992,"limit":1503657984,"needed":576716800,"harm":"oomkill","pod":"queue-56fbb5845c-kvq5g","detail":"it
        was OOM-killed","at":"2027-01-04T11:41:16Z","change":2}]'
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Reverted","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"via":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2027-01-04T11:41:16Z","since":"2027-01-04T11:41:16Z","restarts":{"app":1},"harm":"oomkill"}'
    creationTimestamp: "2027-01-04T11:36:07Z"
    generateName: queue-56fbb5845c-
    generation: 3
    labels:
      app: queue
      pod-template-hash: 56fbb5845c
    name: queue-56fbb5845c-kvq5g
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: queue-56fbb5845c
      uid: 57e6ed8a-8337-42a7-a8cc-525ebe5956ae
    resourceVersion: "756"
    uid: fbc581b5-b6de-4785-8f19-c1071e475150
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-lhrbg
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-lhrbg
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:16Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:16Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://fbc581b5-b6de-4785-8f19-c1071e475150-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://fbc581b5-b6de-4785-8f19-c1071e475150-app-0
          exitCode: 137
          finishedAt: "2027-01-04T11:36:16Z"
          reason: OOMKilled
          startedAt: "2027-01-04T11:36:07Z"
      name: app
      ready: true
      resources:
        limits:
          memory: 2Gi
        requests:
          cpu: 500m
          memory: 1Gi
      restartCount: 1
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:16Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.10
    podIPs:
    - ip: 10.244.0.10
    qosClass: Burstable
    startTime: "2027-01-04T11:36:07Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/initial-size: '{"from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"600m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}}}'
      attune.io/initial-sizing: applied
      attune.io/policy: search
      attune.io/resized-at: "2027-01-04T11:41:14Z"
      attune.io/startup-boost: '{"from":{"app":{"cpuRequest":"300m"}},"to":{"app":{"cpuRequest":"600m"}},"at":"2027-01-04T11:41:14Z","until":"2027-01-04T12:11:14Z"}'
      attune.io/startup-boost-at: "2027-01-04T11:41:14Z"
      attune.io/trial: '{"change":1,"cause":"InitialSizing","phase":"Observing","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T11:41:14Z","since":"2027-01-04T11:41:14Z"}'
    creationTimestamp: "2027-01-04T11:36:14Z"
    generateName: search-bd69bb9c6-
    generation: 1
    labels:
      app: search
      attune.io/tracked: "true"
      pod-template-hash: bd69bb9c6
    name: search-bd69bb9c6-ndqm9
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-bd69bb9c6
      uid: 8e1d8c77-a120-49fe-8ae8-8d61a2a74b6d
    resourceVersion: "649"
    uid: 3632a5a6-09f4-4539-a9dc-ed9b2264b7d8
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 1434Mi
        requests:
          cpu: 600m
          memory: 717Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-xbcb2
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-xbcb2
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:14Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:14Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:14Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:14Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:14Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 600m
        memory: 717Mi
      containerID: containerd://3632a5a6-09f4-4539-a9dc-ed9b2264b7d8-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        limits:
          memory: 1434Mi
        requests:
          cpu: 600m
          memory: 717Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:14Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.15
    podIPs:
    - ip: 10.244.0.15
    qosClass: Burstable
    startTime: "2027-01-04T11:36:14Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T11:36:12Z","since":"2027-01-04T11:36:12Z"}'
    creationTimestamp: "2027-01-04T11:36:07Z"
    generateName: web-7846877bb6-
    generation: 2
    labels:
      app: web
      pod-template-hash: 7846877bb6
    name: web-7846877bb6-555pv
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: web-7846877bb6
      uid: 76f9834d-e4de-42be-924a-b9d2861a7927
    resourceVersion: "558"
    uid: 36638a17-db16-44ab-8d9a-71cbc4aa3f11
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 1434Mi
        requests:
          cpu: 300m
          memory: 717Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-mlhbz
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-mlhbz
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://36638a17-db16-44ab-8d9a-71cbc4aa3f11-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        limits:
          memory: 1434Mi
        requests:
          cpu: 300m
          memory: 717Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:07Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.12
    podIPs:
    - ip: 10.244.0.12
    qosClass: Burstable
    startTime: "2027-01-04T11:36:07Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/oom-bump.app: count=1,origin=1Gi,floor=1229Mi,oomAt=2027-01-04T11:36:15Z,restart=0,holdUntil=2027-01-05T11:41:15Z
      attune.io/policy: worker
      attune.io/resized-at: "2027-01-04T11:41:15Z"
      attune.io/trial: '{"change":1,"cause":"OOMBump","phase":"Applying","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1229Mi","memoryLimit":"2458Mi"}},"at":"2027-01-04T11:41:15Z","restarts":{"app":1},"unconfirmed":["app"]}'
    creationTimestamp: "2027-01-04T11:36:07Z"
    generateName: worker-5fbcf7f8cd-
    generation: 2
    labels:
      app: worker
      attune.io/tracked: "true"
      pod-template-hash: 5fbcf7f8cd
    name: worker-5fbcf7f8cd-6nvjz
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: worker-5fbcf7f8cd
      uid: 313fc2c3-470c-4e6c-a8d3-c3272f83c18a
    resourceVersion: "674"
    uid: f088d617-c036-4c5f-b96c-9f40bcf7d90b
  spec:
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        limits:
          memory: 2458Mi
        requests:
          cpu: 500m
          memory: 1229Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-z9ncr
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-z9ncr
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:15Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:15Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:36:07Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1229Mi
      containerID: containerd://f088d617-c036-4c5f-b96c-9f40bcf7d90b-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://f088d617-c036-4c5f-b96c-9f40bcf7d90b-app-0
          exitCode: 137
          finishedAt: "2027-01-04T11:36:15Z"
          reason: OOMKilled
          startedAt: "2027-01-04T11:36:07Z"
      name: app
      ready: true
      resources:
        limits:
          memory: 2458Mi
        requests:
          cpu: 500m
          memory: 1229Mi
      restartCount: 1
      started: true
      state:
        running:
          startedAt: "2027-01-04T11:36:15Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.13
    podIPs:
    - ip: 10.244.0.13
    qosClass: Burstable
    startTime: "2027-01-04T11:36:07Z"
kind: PodList
metadata:
  resourceVersion: "762"
