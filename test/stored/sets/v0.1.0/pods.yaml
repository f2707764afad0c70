apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2026-12-25T11:48:51Z","since":"2026-12-25T11:48:59Z"}'
    creationTimestamp: "2026-12-25T11:48:40Z"
    generateName: cart-574c7f598b-
    generation: 2
    labels:
      app: cart
      pod-template-hash: 574c7f598b
    name: cart-574c7f598b-hrrqs
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-574c7f598b
      uid: 41df15db-a676-48ae-935f-855752aa734b
    resourceVersion: "518"
    uid: 29f2b750-797b-4992-9367-4d708d541539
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
        name: kube-api-access-n5s79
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
    - name: kube-api-access-n5s79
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
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://29f2b750-797b-4992-9367-4d708d541539-app-0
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
          startedAt: "2026-12-25T11:48:40Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.4
    podIPs:
    - ip: 10.244.0.4
    qosClass: Burstable
    startTime: "2026-12-25T11:48:40Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T11:48:40Z"
    generateName: cart-574c7f598b-
    generation: 1
    labels:
      app: cart
      pod-template-hash: 574c7f598b
    name: cart-574c7f598b-w2pb9
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: cart-574c7f598b
      uid: 41df15db-a676-48ae-935f-855752aa734b
    resourceVersion: "263"
    uid: fb335332-b230-454a-9485-de1fc1912e4d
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
        name: kube-api-access-94rxl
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
    - name: kube-api-access-94rxl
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
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:40Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://fb335332-b230-454a-9485-de1fc1912e4d-app-0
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
          startedAt: "2026-12-25T11:48:40Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.3
    podIPs:
    - ip: 10.244.0.3
    qosClass: Burstable
    startTime: "2026-12-25T11:48:40Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T11:48:41Z"
    generateName: catalog-67df99bd9-
    generation: 1
    labels:
      app: catalog
      pod-template-hash: 67df99bd9
    name: catalog-67df99bd9-w4c2g
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: catalog-67df99bd9
      uid: e464459b-5b33-49d7-9a70-022a4318a487
    resourceVersion: "279"
    uid: 11124ec8-4580-4550-95e1-e4b29670457c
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
        name: kube-api-access-dhxhl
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
    - name: kube-api-access-dhxhl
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
      lastTransitionTime: "2026-12-25T11:48:41Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:41Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:41Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:41Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:41Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://11124ec8-4580-4550-95e1-e4b29670457c-app-0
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
          startedAt: "2026-12-25T11:48:41Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.5
    podIPs:
    - ip: 10.244.0.5
    qosClass: Burstable
    startTime: "2026-12-25T11:48:41Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/policy: checkout
      attune.io/resized-at: "2026-12-25T11:54:07Z"
      attune.io/trial: '{"change":1,"cause":"Template","phase":"Observing","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2026-12-25T11:54:07Z","since":"2026-12-25T11:54:07Z"}'
    creationTimestamp: "2026-12-25T11:49:05Z"
    generateName: checkout-99879d69f-
    generation: 1
    labels:
      app: checkout
      attune.io/tracked: "true"
      pod-template-hash: 99879d69f
    name: checkout-99879d69f-f9cs5
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: checkout-99879d69f
      uid: 1ba516e0-1860-44ab-889a-7edfc6e2f445
    resourceVersion: "553"
    uid: 208a5b97-c7d9-447d-9ea9-9e57e3262a58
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
        name: kube-api-access-4w9jk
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
    - name: kube-api-access-4w9jk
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
      lastTransitionTime: "2026-12-25T11:49:06Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:49:06Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:49:06Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:49:06Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:49:06Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://208a5b97-c7d9-447d-9ea9-9e57e3262a58-app-0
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
          startedAt: "2026-12-25T11:49:06Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.13
    podIPs:
    - ip: 10.244.0.13
    qosClass: Burstable
    startTime: "2026-12-25T11:49:06Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/policy: ledger
      attune.io/resized-at: "2026-12-25T11:55:16Z"
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Reverting","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"via":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2026-12-25T11:55:16Z","since":"2026-12-25T11:55:16Z","restarts":{"app":1},"harm":"oomkill"}'
    creationTimestamp: "2026-12-25T11:48:43Z"
    generateName: ledger-7bf9c76f5f-
    generation: 3
    labels:
      app: ledger
      attune.io/tracked: "true"
      pod-template-hash: 7bf9c76f5f
    name: ledger-7bf9c76f5f-5dlk7
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: ledger-7bf9c76f5f
      uid: 5410a07c-dcdb-484a-83cf-0fdc9cdd96bc
    resourceVersion: "673"
    uid: 19f4329f-7953-4971-bd2d-4bf187ddb1de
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
        name: kube-api-access-5b9hf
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
    - name: kube-api-access-5b9hf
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
      lastTransitionTime: "2026-12-25T11:48:44Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:44Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:16Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:16Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:43Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    - lastProbeTime: "2026-12-25T11:50:16Z"
      lastTransitionTime: "2026-12-25T11:50:16Z"
      observedGeneration: 3
      status: "True"
      type: PodResizeInProgress
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://19f4329f-7953-4971-bd2d-4bf187ddb1de-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://19f4329f-7953-4971-bd2d-4bf187ddb1de-app-0
          exitCode: 137
          finishedAt: "2026-12-25T11:50:16Z"
          reason: OOMKilled
          startedAt: "2026-12-25T11:48:44Z"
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
          startedAt: "2026-12-25T11:50:16Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.7
    podIPs:
    - ip: 10.244.0.7
    qosClass: Burstable
    startTime: "2026-12-25T11:48:44Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":2,"cause":"Undo","phase":"Passed","from":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2026-12-25T11:55:13Z","since":"2026-12-25T11:55:13Z"}'
    creationTimestamp: "2026-12-25T11:48:44Z"
    generateName: mail-65857f579c-
    generation: 3
    labels:
      app: mail
      pod-template-hash: 65857f579c
    name: mail-65857f579c-lxmrc
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: mail-65857f579c
      uid: 15385eaf-73c5-43c1-9544-ac6634c44383
    resourceVersion: "592"
    uid: 7dbcc0f3-2515-4d24-8351-43af9d0032fd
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
        name: kube-api-access-p8m8c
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
    - name: kube-api-access-p8m8c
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
      lastTransitionTime: "2026-12-25T11:48:44Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:44Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:44Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:44Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:44Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://7dbcc0f3-2515-4d24-8351-43af9d0032fd-app-0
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
          startedAt: "2026-12-25T11:48:44Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.8
    podIPs:
    - ip: 10.244.0.8
    qosClass: Burstable
    startTime: "2026-12-25T11:48:44Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Reverted","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"via":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"at":"2026-12-25T11:55:17Z","since":"2026-12-25T11:55:17Z","restarts":{"app":1},"harm":"oomkill"}'
    creationTimestamp: "2026-12-25T11:48:45Z"
    generateName: queue-56fbb5845c-
    generation: 3
    labels:
      app: queue
      pod-template-hash: 56fbb5845c
    name: queue-56fbb5845c-mlr6v
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: queue-56fbb5845c
      uid: 5ecdc93e-b200-4e0a-a95e-edee63afba71
    resourceVersion: "707"
    uid: 5056f389-6fad-4d5a-bb41-815a7c7a3a12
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
        name: kube-api-access-ndx69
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
    - name: kube-api-access-ndx69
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
      lastTransitionTime: "2026-12-25T11:48:45Z"
      observedGeneration: 3
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:45Z"
      observedGeneration: 3
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:17Z"
      observedGeneration: 3
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:17Z"
      observedGeneration: 3
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:45Z"
      observedGeneration: 3
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1Gi
      containerID: containerd://5056f389-6fad-4d5a-bb41-815a7c7a3a12-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://5056f389-6fad-4d5a-bb41-815a7c7a3a12-app-0
          exitCode: 137
          finishedAt: "2026-12-25T11:50:17Z"
          reason: OOMKilled
          startedAt: "2026-12-25T11:48:45Z"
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
          startedAt: "2026-12-25T11:50:17Z"
    observedGeneration: 3
    phase: Running
    podIP: 10.244.0.9
    podIPs:
    - ip: 10.244.0.9
    qosClass: Burstable
    startTime: "2026-12-25T11:48:45Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/initial-size: '{"from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"600m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}}}'
      attune.io/initial-sizing: applied
      attune.io/policy: search
      attune.io/resized-at: "2026-12-25T11:55:14Z"
      attune.io/startup-boost: '{"from":{"app":{"cpuRequest":"300m"}},"to":{"app":{"cpuRequest":"600m"}},"at":"2026-12-25T11:55:14Z","until":"2026-12-25T12:25:14Z"}'
      attune.io/startup-boost-at: "2026-12-25T11:55:14Z"
      attune.io/trial: '{"change":1,"cause":"InitialSizing","phase":"Observing","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2026-12-25T11:55:14Z","since":"2026-12-25T11:55:14Z"}'
    creationTimestamp: "2026-12-25T11:50:14Z"
    generateName: search-bd69bb9c6-
    generation: 1
    labels:
      app: search
      attune.io/tracked: "true"
      pod-template-hash: bd69bb9c6
    name: search-bd69bb9c6-dt5j9
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: search-bd69bb9c6
      uid: 90c5028c-c624-407b-ba6b-6cb7e6a24b2d
    resourceVersion: "618"
    uid: 708e3f7a-29cc-4cd1-b713-681643b63f62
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
        name: kube-api-access-ms99w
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
    - name: kube-api-access-ms99w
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
      lastTransitionTime: "2026-12-25T11:50:14Z"
      observedGeneration: 1
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:14Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:14Z"
      observedGeneration: 1
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:14Z"
      observedGeneration: 1
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:14Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 600m
        memory: 717Mi
      containerID: containerd://708e3f7a-29cc-4cd1-b713-681643b63f62-app-0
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
          startedAt: "2026-12-25T11:50:14Z"
    observedGeneration: 1
    phase: Running
    podIP: 10.244.0.14
    podIPs:
    - ip: 10.244.0.14
    qosClass: Burstable
    startTime: "2026-12-25T11:50:14Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/trial: '{"change":1,"cause":"Recommendation","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"300m","memoryRequest":"717Mi","memoryLimit":"1434Mi"}},"at":"2026-12-25T11:48:54Z","since":"2026-12-25T11:49:02Z"}'
    creationTimestamp: "2026-12-25T11:48:46Z"
    generateName: web-7846877bb6-
    generation: 2
    labels:
      app: web
      pod-template-hash: 7846877bb6
    name: web-7846877bb6-x4djc
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: web-7846877bb6
      uid: c2fa1684-aea8-49b3-a490-4e8b8890d00e
    resourceVersion: "531"
    uid: 8e4bf06b-ed4a-4fb7-8298-e0f6c8357a07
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
        name: kube-api-access-86mxc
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
    - name: kube-api-access-86mxc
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
      lastTransitionTime: "2026-12-25T11:48:47Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:47Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:47Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:47Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:47Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 300m
        memory: 717Mi
      containerID: containerd://8e4bf06b-ed4a-4fb7-8298-e0f6c8357a07-app-0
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
          startedAt: "2026-12-25T11:48:47Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.11
    podIPs:
    - ip: 10.244.0.11
    qosClass: Burstable
    startTime: "2026-12-25T11:48:47Z"
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      attune.io/oom-bump.app: count=1,origin=1Gi,floor=1229Mi,oomAt=2026-12-25T11:50:15Z,restart=0,holdUntil=2026-12-26T11:55:15Z
      attune.io/trial: '{"change":1,"cause":"OOMBump","phase":"Passed","from":{"app":{"cpuRequest":"500m","memoryRequest":"1Gi","memoryLimit":"2Gi"}},"to":{"app":{"cpuRequest":"500m","memoryRequest":"1229Mi","memoryLimit":"2458Mi"}},"at":"2026-12-25T11:55:15Z","since":"2026-12-25T11:55:15Z","restarts":{"app":1}}'
    creationTimestamp: "2026-12-25T11:48:47Z"
    generateName: worker-5fbcf7f8cd-
    generation: 2
    labels:
      app: worker
      pod-template-hash: 5fbcf7f8cd
    name: worker-5fbcf7f8cd-wqnzl
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: worker-5fbcf7f8cd
      uid: bade19b6-6438-463c-a6c0-debbb172eb90
    resourceVersion: "645"
    uid: 6de3c554-2a25-4796-aec5-f78841c983e2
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
        name: kube-api-access-ctqfj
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
    - name: kube-api-access-ctqfj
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
      lastTransitionTime: "2026-12-25T11:48:47Z"
      observedGeneration: 2
      status: "True"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:47Z"
      observedGeneration: 2
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:15Z"
      observedGeneration: 2
      status: "True"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:50:15Z"
      observedGeneration: 2
      status: "True"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T11:48:47Z"
      observedGeneration: 2
      status: "True"
      type: PodScheduled
    containerStatuses:
    - allocatedResources:
        cpu: 500m
        memory: 1229Mi
      containerID: containerd://6de3c554-2a25-4796-aec5-f78841c983e2-app-1
      image: example.com/app:1
      imageID: ""
      lastState:
        terminated:
          containerID: containerd://6de3c554-2a25-4796-aec5-f78841c983e2-app-0
          exitCode: 137
          finishedAt: "2026-12-25T11:50:15Z"
          reason: OOMKilled
          startedAt: "2026-12-25T11:48:47Z"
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
          startedAt: "2026-12-25T11:50:15Z"
    observedGeneration: 2
    phase: Running
    podIP: 10.244.0.12
    podIPs:
    - ip: 10.244.0.12
    qosClass: Burstable
    startTime: "2026-12-25T11:48:47Z"
kind: PodList
metadata:
  resourceVersion: "713"
