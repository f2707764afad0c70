apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T13:30:22Z","since":"2027-01-04T13:30:22Z"}'
    creationTimestamp: "2027-01-04T13:30:18Z"
    generateName: cart-574c7f598b-
    generation: 2
    labels:
      app: cart
      pod-template-hash: 574c7f598b
    name: cart-574c7f598b-gh6qh
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-574c7f598b
      uid: 569866bb-33b6-4e12-8924-903a90e78764
    resourceVersion: "555"
    uid: 29c5e5bf-5bbb-4cc5-8bba-30f4c9b852c0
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
        name: kube-api-access-rgbk2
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
    - name: kube-api-access-rgbk2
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
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://29c5e5bf-5bbb-4cc5-8bba-30f4c9b852c0-app-0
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
          startedAt: "2027-01-04T13:30:18Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.3
    podIPs:
    - ip: 10.244.0.3
    qosClass: Burstable
    startTime: "2027-01-04T13:30:18Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T13:30:18Z"
    generateName: cart-574c7f598b-
    generation: 1
    labels:
      app: cart
      pod-template-hash: 574c7f598b
    name: cart-574c7f598b-l6qkf
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-574c7f598b
      uid: 569866bb-33b6-4e12-8924-903a90e78764
    resourceVersion: "277"
    uid: 61d7c26b-944f-4e88-a0a4-3a02aa3182ad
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
        name: kube-api-access-t22dw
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
    - name: kube-api-access-t22dw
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
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://61d7c26b-944f-4e88-a0a4-3a02aa3182ad-app-0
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
          startedAt: "2027-01-04T13:30:18Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.4
    podIPs:
    - ip: 10.244.0.4
    qosClass: Burstable
    startTime: "2027-01-04T13:30:18Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T13:30:18Z"
    generateName: catalog-67df99bd9-
    generation: 1
    labels:
      app: catalog
      pod-template-hash: 67df99bd9
    name: catalog-67df99bd9-hl4vz
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: catalog-67df99bd9
      uid: f61f9827-015f-47db-9286-50d0053e04a0
    resourceVersion: "288"
    uid: e73880ea-9bd9-4953-aae1-1c5e5f3f2410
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
        name: kube-api-access-s499c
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
    - name: kube-api-access-s499c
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
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:18Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://e73880ea-9bd9-4953-aae1-1c5e5f3f2410-app-0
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
          startedAt: "2027-01-04T13:30:18Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.5
    podIPs:
    - ip: 10.244.0.5
    qosClass: Burstable
    startTime: "2027-01-04T13:30:18Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/initial-sizing-skipped: 'AlreadySized: it already had the wanted size,
        or as near as its limits allow'
      attune.io/policy: checkout
      attune.io/resized-at: "2027-01-04T13:35:24Z"
      attune.io/trial: '{"change":1,"cause":"Template","phase":"Observing","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T13:35:24Z","since":"2027-01-04T13:35:24Z"}'
    creationTimestamp: "2027-01-04T13:30:24Z"
    generateName: checkout-99879d69f-
    generation: 1
    labels:
      app: checkout
      attune.io/tracked: "true"
      pod-template-hash: 99879d69f
    name: checkout-99879d69f-hddn6
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-99879d69f
      uid: 88a28704-5810-40e4-9dbc-c5fe1aa32cd8
    resourceVersion: "590"
    uid: 53921da3-c2a9-44b4-894e-5692541fce11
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
        name: kube-api-access-n7rq2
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
    - name: kube-api-access-n7rq2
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
      lastTransitionTime: "2027-01-04T13:30:24Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:24Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:24Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:24Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:24Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://53921da3-c2a9-44b4-894e-5692541fce11-app-0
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
          startedAt: "2027-01-04T13:30:24Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.15
    podIPs:
    - ip: 10.244.0.15
    qosClass: Burstable
    startTime: "2027-01-04T13:30:24Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/harmed-sizes: '[{"container":"app","resource":"memory","request":751828992,"limit":1503657984,"needed":576716800,"harm":"oomkill","pod":"ledger-7bf9c76f5f-nxqvx","detail":"it
        was OOM-killed","at":"2027-01-04T13:35:28Z","change":2}]'
      attune.io/policy: ledger
      attune.io/resized-at: "2027-01-04T13:35:28Z"
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Reverting","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"via":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2027-01-04T13:35:28Z","since":"2027-01-04T13:35:28Z","restarts":{"app":1},"harm":"oomkill"}'
    creationTimestamp: "2027-01-04T13:30:19Z"
    generateName: ledger-7bf9c76f5f-
    generation: 3
    labels:
      app: ledger
      attune.io/tracked: "true"
      pod-template-hash: 7bf9c76f5f
    name: ledger-7bf9c76f5f-nxqvx
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: ledger-7bf9c76f5f
      uid: 13b23546-9e53-42ec-8eb5-435688f4580b
    resourceVersion: "720"
    uid: ec9de45c-5766-4409-a0fd-6f2814f54f8d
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
        name: kube-api-access-5sgk8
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
    - name: kube-api-access-5sgk8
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
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:28Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:28Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    - lastProbeTime: "2027-01-04T13:30:28Z"
      lastTransitionTime: "2027-01-04T13:30:28Z"
      observedGeneration: 3
      status: "True"
      type: PodResizeInProgress
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://ec9de45c-5766-4409-a0fd-6f2814f54f8d-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://ec9de45c-5766-4409-a0fd-6f2814f54f8d-app-0
          exitCode: 137
          finishedAt: "2027-01-04T13:30:28Z"
          reason: OOMKilled
          startedAt: "2027-01-04T13:30:19Z"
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
          startedAt: "2027-01-04T13:30:28Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.7
    podIPs:
    - ip: 10.244.0.7
    qosClass: Burstable
    startTime: "2027-01-04T13:30:19Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T13:30:19Z"
    generateName: logs-
    generation: 1
    labels:
      app: logs
      controller-revision-hash: 5f4549c7f4
      pod-template-generation: "1"
    name: logs-d6bml
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: logs
      uid: b33704bc-c96b-4655-aad8-e4b950355c8d
    resourceVersion: "415"
    uid: d8472c05-44f0-4fea-b88b-f302fcd8bd76
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - shop-699
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: 200m
          memory: 256Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-hqdbr
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: shop-699
    nodeSelector:
      test: shop
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - key: sandbox.attune.io/dedicated
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
    volumes:
    - name: kube-api-access-hqdbr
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
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 200m
        memory: 256Mi
      containerID: containerd://d8472c05-44f0-4fea-b88b-f302fcd8bd76-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        requests:
          cpu: 200m
          memory: 256Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T13:30:19Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.14
    podIPs:
    - ip: 10.244.0.14
    qosClass: Burstable
    startTime: "2027-01-04T13:30:19Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T13:30:19Z"
    generateName: logs-
    generation: 1
    labels:
      app: logs
      controller-revision-hash: 5f4549c7f4
      pod-template-generation: "1"
    name: logs-gmdcl
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: logs
      uid: b33704bc-c96b-4655-aad8-e4b950355c8d
    resourceVersion: "412"
    uid: 2fea704c-41c5-475a-9799-60b68780dc18
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - shop-d8q
    containers:
    - image: example.com/app:1
      imagePullPolicy: IfNotPresent
      name: app
      resources:
        requests:
          cpu: 200m
          memory: 256Mi
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-27s7h
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: shop-d8q
    nodeSelector:
      test: shop
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - key: sandbox.attune.io/dedicated
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/disk-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/memory-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/pid-pressure
      operator: Exists
    - effect: NoSchedule
      key: node.kubernetes.io/unschedulable
      operator: Exists
    volumes:
    - name: kube-api-access-27s7h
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
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 200m
        memory: 256Mi
      containerID: containerd://2fea704c-41c5-475a-9799-60b68780dc18-app-0
      image: example.com/app:1
      imageID: ""
      lastState: {}
      name: app
      ready: true
      resources:
        requests:
          cpu: 200m
          memory: 256Mi
      restartCount: 0
      started: true
      state:
        running:
          startedAt: "2027-01-04T13:30:19Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.13
    podIPs:
    - ip: 10.244.0.13
    qosClass: Burstable
    startTime: "2027-01-04T13:30:19Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":2,"cause":"Undo","phase":"Passed","from":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2027-01-04T13:35:26Z","since":"2027-01-04T13:35:26Z"}'
    creationTimestamp: "2027-01-04T13:30:19Z"
    generateName: mail-65857f579c-
    generation: 3
    labels:
      app: mail
      pod-template-hash: 65857f579c
    name: mail-65857f579c-qgqdx
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: mail-65857f579c
      uid: 8ec9b41e-54c7-42b7-9824-d4febc5a1d30
    resourceVersion: "626"
    uid: 8a2c9741-84fb-4a75-9b15-ea3e76e80860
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
        name: kube-api-access-c82wz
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
    - name: kube-api-access-c82wz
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
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://8a2c9741-84fb-4a75-9b15-ea3e76e80860-app-0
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
          startedAt: "2027-01-04T13:30:19Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.8
    podIPs:
    - ip: 10.244.0.8
    qosClass: Burstable
    startTime: "2027-01-04T13:30:19Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/harmed-sizes: '[{"container":"app","resource":"memory","request":751828992,"limit":1503657984,"needed":576716800,"harm":"oomkill","pod":"queue-56fbb5845c-rk4tq","detail":"it
        was OOM-killed","at":"2027-01-04T13:35:29Z","change":2}]'
      attune.io/policy: queue
      attune.io/resized-at: "2027-01-04T13:35:29Z"
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Reverting","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"via":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2027-01-04T13:35:29Z","since":"2027-01-04T13:35:28Z","restarts":{"app":1},"harm":"oomkill","unconfirmed":["app"]}'
    creationTimestamp: "2027-01-04T13:30:19Z"
    generateName: queue-56fbb5845c-
    generation: 3
    labels:
      app: queue
      attune.io/tracked: "true"
      pod-template-hash: 56fbb5845c
    name: queue-56fbb5845c-rk4tq
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: queue-56fbb5845c
      uid: e4ce7275-ed45-48c7-ade2-bd0c3582837d
    resourceVersion: "759"
    uid: 77141594-c06d-4d3b-b091-7bb51673998f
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
        name: kube-api-access-l2b7v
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
    - name: kube-api-access-l2b7v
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
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:29Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:29Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://77141594-c06d-4d3b-b091-7bb51673998f-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://77141594-c06d-4d3b-b091-7bb51673998f-app-0
          exitCode: 137
          finishedAt: "2027-01-04T13:30:29Z"
          reason: OOMKilled
          startedAt: "2027-01-04T13:30:19Z"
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
          startedAt: "2027-01-04T13:30:29Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.9
    podIPs:
    - ip: 10.244.0.9
    qosClass: Burstable
    startTime: "2027-01-04T13:30:19Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/initial-size: '{"from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"600m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}}}'
      attune.io/initial-sizing: applied
      attune.io/policy: search
      attune.io/resized-at: "2027-01-04T13:35:27Z"
      attune.io/startup-boost: '{"from":{"app":{"cpuRequest":"300m"}},"to":{"app":{"cpuRequest":"600m"}},"at":"2027-01-04T13:35:27Z","until":"2027-01-04T14:05:27Z"}'
      attune.io/startup-boost-at: "2027-01-04T13:35:27Z"
      attune.io/trial: '{"change":1,"cause":"InitialSizing","phase":"Observing","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T13:35:27Z","since":"2027-01-04T13:35:27Z"}'
    creationTimestamp: "2027-01-04T13:30:27Z"
    generateName: search-bd69bb9c6-
    generation: 1
    labels:
      app: search
      attune.io/tracked: "true"
      pod-template-hash: bd69bb9c6
    name: search-bd69bb9c6-zj9q8
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-bd69bb9c6
      uid: e5d326a8-7942-46b9-a6d6-34ab22ef44ff
    resourceVersion: "656"
    uid: ac9455c1-1e59-44b0-bd6b-2fb5551c9943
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
        name: kube-api-access-tp55d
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
    - name: kube-api-access-tp55d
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
      lastTransitionTime: "2027-01-04T13:30:27Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:27Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:27Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:27Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:27Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 600m
        memory: 717Mi
      containerID: containerd://ac9455c1-1e59-44b0-bd6b-2fb5551c9943-app-0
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
          startedAt: "2027-01-04T13:30:27Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.16
    podIPs:
    - ip: 10.244.0.16
    qosClass: Burstable
    startTime: "2027-01-04T13:30:27Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T13:30:24Z","since":"2027-01-04T13:30:24Z"}'
    creationTimestamp: "2027-01-04T13:30:19Z"
    generateName: web-7846877bb6-
    generation: 2
    labels:
      app: web
      pod-template-hash: 7846877bb6
    name: web-7846877bb6-sf7d9
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: web-7846877bb6
      uid: 54e6615d-e8c2-479f-b7e0-ae183aab5ae6
    resourceVersion: "563"
    uid: ab220973-c8e2-430c-8f4c-2061101207ef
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
        name: kube-api-access-nwhbr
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
    - name: kube-api-access-nwhbr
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
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://ab220973-c8e2-430c-8f4c-2061101207ef-app-0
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
          startedAt: "2027-01-04T13:30:19Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.11
    podIPs:
    - ip: 10.244.0.11
    qosClass: Burstable
    startTime: "2027-01-04T13:30:19Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/oom-bump.app: count=1,origin=1Gi,floor=1229Mi,oomAt=2027-01-04T13:30:27Z,restart=0,holdUntil=2027-01-05T13:35:27Z
      attune.io/policy: worker
      attune.io/resized-at: "2027-01-04T13:35:27Z"
      attune.io/trial: '{"change":1,"cause":"OOMBump","phase":"Applying","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1229Mi","memoryLimit":"2458Mi"}},"at":"2027-01-04T13:35:27Z","restarts":{"app":1},"unconfirmed":["app"]}'
    creationTimestamp: "2027-01-04T13:30:19Z"
    generateName: worker-5fbcf7f8cd-
    generation: 2
    labels:
      app: worker
      attune.io/tracked: "true"
      pod-template-hash: 5fbcf7f8cd
    name: worker-5fbcf7f8cd-phh4b
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: worker-5fbcf7f8cd
      uid: ca0b9484-6574-4409-9f4c-d1855a298403
    resourceVersion: "680"
    uid: 4c6a41d1-4947-4680-bb79-fe77047c8945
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
        name: kube-api-access-hvz9k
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
    - name: kube-api-access-hvz9k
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
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:27Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:27Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T13:30:19Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1229Mi
      containerID: containerd://4c6a41d1-4947-4680-bb79-fe77047c8945-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://4c6a41d1-4947-4680-bb79-fe77047c8945-app-0
          exitCode: 137
          finishedAt: "2027-01-04T13:30:27Z"
          reason: OOMKilled
          startedAt: "2027-01-04T13:30:19Z"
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
          startedAt: "2027-01-04T13:30:27Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.12
    podIPs:
    - ip: 10.244.0.12
    qosClass: Burstable
    startTime: "2027-01-04T13:30:19Z"
kind: PodList
metadata:
  resourceVersion: "765"
