apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T11:53:15Z","since":"2027-01-04T11:53:17Z"}'
    creationTimestamp: "2027-01-04T11:53:09Z"
    generateName: cart-574c7f598b-
    generation: 2
    labels:
      app: cart
      pod-template-hash: 574c7f598b
    name: cart-574c7f598b-j7l89
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-574c7f598b
      uid: 2814ee4f-cb82-4762-8268-ca7319b8289e
    resourceVersion: "562"
    uid: e636a48f-a301-411a-9016-52594837388f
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
        name: kube-api-access-pjn7z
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
    - name: kube-api-access-pjn7z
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
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://e636a48f-a301-411a-9016-52594837388f-app-0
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
          startedAt: "2027-01-04T11:53:09Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.4
    podIPs:
    - ip: 10.244.0.4
    qosClass: Burstable
    startTime: "2027-01-04T11:53:09Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T11:53:09Z"
    generateName: cart-574c7f598b-
    generation: 1
    labels:
      app: cart
      pod-template-hash: 574c7f598b
    name: cart-574c7f598b-rpnkh
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-574c7f598b
      uid: 2814ee4f-cb82-4762-8268-ca7319b8289e
    resourceVersion: "272"
    uid: 69b95bf8-c2be-40e8-a1ae-7948f626e433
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
        name: kube-api-access-knhr5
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
    - name: kube-api-access-knhr5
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
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:09Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://69b95bf8-c2be-40e8-a1ae-7948f626e433-app-0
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
          startedAt: "2027-01-04T11:53:09Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.3
    podIPs:
    - ip: 10.244.0.3
    qosClass: Burstable
    startTime: "2027-01-04T11:53:09Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T11:53:10Z"
    generateName: catalog-67df99bd9-
    generation: 1
    labels:
      app: catalog
      pod-template-hash: 67df99bd9
    name: catalog-67df99bd9-l7w6d
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: catalog-67df99bd9
      uid: e2daf739-2b25-489f-ba2c-30d05a662e4b
    resourceVersion: "291"
    uid: a22a0509-9107-441f-94bd-8e97fb2d6fdb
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
        name: kube-api-access-7cnk7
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
    - name: kube-api-access-7cnk7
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
      lastTransitionTime: "2027-01-04T11:53:10Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:10Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:10Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:10Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:10Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://a22a0509-9107-441f-94bd-8e97fb2d6fdb-app-0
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
          startedAt: "2027-01-04T11:53:10Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.5
    podIPs:
    - ip: 10.244.0.5
    qosClass: Burstable
    startTime: "2027-01-04T11:53:10Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/initial-sizing-skipped: 'AlreadySized: it already had the wanted size,
        or as near as its limits allow'
      attune.io/policy: checkout
      attune.io/resized-at: "2027-01-04T11:58:21Z"
      attune.io/trial: '{"change":1,"cause":"Template","phase":"Observing","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T11:58:21Z","since":"2027-01-04T11:58:21Z"}'
    creationTimestamp: "2027-01-04T11:53:20Z"
    generateName: checkout-99879d69f-
    generation: 1
    labels:
      app: checkout
      attune.io/tracked: "true"
      pod-template-hash: 99879d69f
    name: checkout-99879d69f-gtmk7
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-99879d69f
      uid: e4a8412f-9733-44b4-afd6-7a1f1d48b99c
    resourceVersion: "617"
    uid: 60f8ffd6-a80d-4cb2-9f87-5384ae222f42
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
        name: kube-api-access-42w8r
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
    - name: kube-api-access-42w8r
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
      lastTransitionTime: "2027-01-04T11:53:20Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:20Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:20Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:20Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:20Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://60f8ffd6-a80d-4cb2-9f87-5384ae222f42-app-0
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
          startedAt: "2027-01-04T11:53:20Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.15
    podIPs:
    - ip: 10.244.0.15
    qosClass: Burstable
    startTime: "2027-01-04T11:53:20Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/harmed-sizes: '[{"container":"app","resource":"memory","request":751828992,"limit":1503657984,"needed":576716800,"harm":"oomkill","pod":"ledger-7bf9c76f5f-jzgzm","detail":"it
        was OOM-killed","at":"2027-01-04T11:58:40Z","change":2}]'
      attune.io/policy: ledger
      attune.io/resized-at: "2027-01-04T11:58:40Z"
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Reverting","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"via":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2027-01-04T11:58:40Z","since":"2027-01-04T11:58:40Z","restarts":{"app":1},"harm":"oomkill"}'
    creationTimestamp: "2027-01-04T11:53:10Z"
    generateName: ledger-7bf9c76f5f-
    generation: 3
    labels:
      app: ledger
      attune.io/tracked: "true"
      pod-template-hash: 7bf9c76f5f
    name: ledger-7bf9c76f5f-jzgzm
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: ledger-7bf9c76f5f
      uid: 305a3068-a9f6-4c42-a256-985b1c8195cf
    resourceVersion: "744"
    uid: bd8faca3-c72a-4518-b209-5126662f1d0f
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
        name: kube-api-access-p58jj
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
    - name: kube-api-access-p58jj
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
      lastTransitionTime: "2027-01-04T11:53:10Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:10Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:40Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:40Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:10Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    - lastProbeTime: "2027-01-04T11:53:40Z"
      lastTransitionTime: "2027-01-04T11:53:40Z"
      observedGeneration: 3
      status: "True"
      type: PodResizeInProgress
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://bd8faca3-c72a-4518-b209-5126662f1d0f-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://bd8faca3-c72a-4518-b209-5126662f1d0f-app-0
          exitCode: 137
          finishedAt: "2027-01-04T11:53:40Z"
          reason: OOMKilled
          startedAt: "2027-01-04T11:53:10Z"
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
          startedAt: "2027-01-04T11:53:40Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.7
    podIPs:
    - ip: 10.244.0.7
    qosClass: Burstable
    startTime: "2027-01-04T11:53:10Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T11:53:12Z"
    generateName: logs-
    generation: 1
    labels:
      app: logs
      controller-revision-hash: 5f4549c7f4
      pod-template-generation: "1"
    name: logs-dq86c
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: logs
      uid: ac13952f-720c-4b15-8d74-5c7406ab1171
    resourceVersion: "409"
    uid: e611721a-2c58-4c35-a214-48b037804426
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - shop-wbt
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
        name: kube-api-access-fkssf
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: shop-wbt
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
    - name: kube-api-access-fkssf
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
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 200m
        memory: 256Mi
      containerID: containerd://e611721a-2c58-4c35-a214-48b037804426-app-0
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
          startedAt: "2027-01-04T11:53:12Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.13
    podIPs:
    - ip: 10.244.0.13
    qosClass: Burstable
    startTime: "2027-01-04T11:53:12Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2027-01-04T11:53:12Z"
    generateName: logs-
    generation: 1
    labels:
      app: logs
      controller-revision-hash: 5f4549c7f4
      pod-template-generation: "1"
    name: logs-kt8lv
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: DaemonSet
      name: logs
      uid: ac13952f-720c-4b15-8d74-5c7406ab1171
    resourceVersion: "414"
    uid: db87830d-60f8-4b0e-9d63-2ed66fad095b
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - shop-xwl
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
        name: kube-api-access-lrvhc
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    nodeName: shop-xwl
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
    - name: kube-api-access-lrvhc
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
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 200m
        memory: 256Mi
      containerID: containerd://db87830d-60f8-4b0e-9d63-2ed66fad095b-app-0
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
          startedAt: "2027-01-04T11:53:12Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.14
    podIPs:
    - ip: 10.244.0.14
    qosClass: Burstable
    startTime: "2027-01-04T11:53:12Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":2,"cause":"Undo","phase":"Passed","from":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2027-01-04T11:58:38Z","since":"2027-01-04T11:58:38Z"}'
    creationTimestamp: "2027-01-04T11:53:11Z"
    generateName: mail-65857f579c-
    generation: 3
    labels:
      app: mail
      pod-template-hash: 65857f579c
    name: mail-65857f579c-pzvvk
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: mail-65857f579c
      uid: 294bf7c0-3815-4768-ac1a-3ad1650e56a5
    resourceVersion: "649"
    uid: a99ce413-643f-4847-ba22-40005499a41a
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
        name: kube-api-access-64j6d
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
    - name: kube-api-access-64j6d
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
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://a99ce413-643f-4847-ba22-40005499a41a-app-0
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
          startedAt: "2027-01-04T11:53:11Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.8
    podIPs:
    - ip: 10.244.0.8
    qosClass: Burstable
    startTime: "2027-01-04T11:53:11Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/harmed-sizes: '[{"container":"app","resource":"memory","request":751828992,"limit":1503657984,"needed":576716800,"harm":"oomkill","pod":"queue-56fbb5845c-ktzjz","detail":"it
        was OOM-killed","at":"2027-01-04T11:58:41Z","change":2}]'
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Reverted","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"via":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2027-01-04T11:58:41Z","since":"2027-01-04T11:58:41Z","restarts":{"app":1},"harm":"oomkill"}'
    creationTimestamp: "2027-01-04T11:53:11Z"
    generateName: queue-56fbb5845c-
    generation: 3
    labels:
      app: queue
      pod-template-hash: 56fbb5845c
    name: queue-56fbb5845c-ktzjz
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: queue-56fbb5845c
      uid: cbd3275a-f840-4b0d-8dac-f7493933c240
    resourceVersion: "786"
    uid: ec9f6d4f-cd15-4eeb-8fcc-9fba7e9bf8e5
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
        name: kube-api-access-bsdhl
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
    - name: kube-api-access-bsdhl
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
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:41Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:41Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://ec9f6d4f-cd15-4eeb-8fcc-9fba7e9bf8e5-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://ec9f6d4f-cd15-4eeb-8fcc-9fba7e9bf8e5-app-0
          exitCode: 137
          finishedAt: "2027-01-04T11:53:41Z"
          reason: OOMKilled
          startedAt: "2027-01-04T11:53:11Z"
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
          startedAt: "2027-01-04T11:53:41Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.9
    podIPs:
    - ip: 10.244.0.9
    qosClass: Burstable
    startTime: "2027-01-04T11:53:11Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/initial-size: '{"from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"600m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}}}'
      attune.io/initial-sizing: applied
      attune.io/policy: search
      attune.io/resized-at: "2027-01-04T11:58:38Z"
      attune.io/startup-boost: '{"from":{"app":{"cpuRequest":"300m"}},"to":{"app":{"cpuRequest":"600m"}},"at":"2027-01-04T11:58:38Z","until":"2027-01-04T12:28:38Z"}'
      attune.io/startup-boost-at: "2027-01-04T11:58:38Z"
      attune.io/trial: '{"change":1,"cause":"InitialSizing","phase":"Observing","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T11:58:38Z","since":"2027-01-04T11:58:38Z"}'
    creationTimestamp: "2027-01-04T11:53:38Z"
    generateName: search-bd69bb9c6-
    generation: 1
    labels:
      app: search
      attune.io/tracked: "true"
      pod-template-hash: bd69bb9c6
    name: search-bd69bb9c6-l95sl
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-bd69bb9c6
      uid: a708f775-64bd-4f45-9dbc-7c1c6fc2bb46
    resourceVersion: "679"
    uid: 278a4a3d-ba4c-4df6-8b47-bd32dfd16129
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
        name: kube-api-access-tm6wg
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
    - name: kube-api-access-tm6wg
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
      lastTransitionTime: "2027-01-04T11:53:38Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:38Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:38Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:38Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:38Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 600m
        memory: 717Mi
      containerID: containerd://278a4a3d-ba4c-4df6-8b47-bd32dfd16129-app-0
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
          startedAt: "2027-01-04T11:53:38Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.16
    podIPs:
    - ip: 10.244.0.16
    qosClass: Burstable
    startTime: "2027-01-04T11:53:38Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2027-01-04T11:53:19Z","since":"2027-01-04T11:53:19Z"}'
    creationTimestamp: "2027-01-04T11:53:11Z"
    generateName: web-7846877bb6-
    generation: 2
    labels:
      app: web
      pod-template-hash: 7846877bb6
    name: web-7846877bb6-265lk
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: web-7846877bb6
      uid: 3929285d-b4b3-4574-8a2e-5b1ba500da87
    resourceVersion: "578"
    uid: c2f8320d-bad8-4a47-aed4-27156e828f14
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
        name: kube-api-access-ljt87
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
    - name: kube-api-access-ljt87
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
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:11Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://c2f8320d-bad8-4a47-aed4-27156e828f14-app-0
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
          startedAt: "2027-01-04T11:53:11Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.11
    podIPs:
    - ip: 10.244.0.11
    qosClass: Burstable
    startTime: "2027-01-04T11:53:11Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/oom-bump.app: count=1,origin=1Gi,floor=1229Mi,oomAt=2027-01-04T11:53:39Z,restart=0,holdUntil=2027-01-05T11:58:39Z
      attune.io/trial: '{"change":1,"cause":"OOMBump","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1229Mi","memoryLimit":"2458Mi"}},"at":"2027-01-04T11:58:39Z","since":"2027-01-04T11:58:39Z","restarts":{"app":1}}'
    creationTimestamp: "2027-01-04T11:53:12Z"
    generateName: worker-5fbcf7f8cd-
    generation: 2
    labels:
      app: worker
      pod-template-hash: 5fbcf7f8cd
    name: worker-5fbcf7f8cd-jcwbn
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: worker-5fbcf7f8cd
      uid: b6e74d3a-6ee5-405e-95b9-6f0167cb554c
    resourceVersion: "708"
    uid: f0373b08-2392-41e3-a250-5ca565b847fb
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
        name: kube-api-access-smf6g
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
    - name: kube-api-access-smf6g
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
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:39Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:39Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2027-01-04T11:53:12Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1229Mi
      containerID: containerd://f0373b08-2392-41e3-a250-5ca565b847fb-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://f0373b08-2392-41e3-a250-5ca565b847fb-app-0
          exitCode: 137
          finishedAt: "2027-01-04T11:53:39Z"
          reason: OOMKilled
          startedAt: "2027-01-04T11:53:12Z"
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
          startedAt: "2027-01-04T11:53:39Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.12
    podIPs:
    - ip: 10.244.0.12
    qosClass: Burstable
    startTime: "2027-01-04T11:53:12Z"
kind: PodList
metadata:
  resourceVersion: "791"
