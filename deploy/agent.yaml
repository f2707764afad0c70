# Written by make generate from the chart.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "attune"
  namespace: "attune-system"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: "attune"
      app.kubernetes.io/instance: "attune"
      app.kubernetes.io/component: agent

---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "attune"
  namespace: "attune-system"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0

---
# The agent creates this policy once, when its CRD exists. After that, edit or delete the policy itself.
apiVersion: v1
kind: ConfigMap
metadata:
  name: "attune-cluster-policy"
  namespace: "attune-system"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
data:
  manifest.yaml: |
    apiVersion: attune.io/v1alpha1
    kind: AttuneClusterPolicy
    metadata:
      name: "attune"
      labels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: attune
        app.kubernetes.io/name: attune
        app.kubernetes.io/version: v0.2.0
      # With these, a later upgrade adopts it.
      annotations:
        meta.helm.sh/release-name: "attune"
        meta.helm.sh/release-namespace: "attune-system"
    spec:
      updateStrategy:
        export:
          configMap: false
          pullRequest:
            enabled: false
        initialSizing: false
        templatePersistence:
          enabled: false
        type: Recommend
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  name: attune-cluster-policy
rules:
  - apiGroups:
    - attune.io
    resourceNames:
    - attune
    resources:
    - attuneclusterpolicies
    verbs:
    - create
    - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "attune-metrics-reader"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]

---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  name: attune
rules:
  - apiGroups:
    - admissionregistration.k8s.io
    resourceNames:
    - attune
    resources:
    - validatingwebhookconfigurations
    verbs:
    - get
    - update
  - apiGroups:
    - admissionregistration.k8s.io
    resourceNames:
    - attune
    resources:
    - mutatingwebhookconfigurations
    verbs:
    - get
    - update
  - apiGroups:
    - ""
    resources:
    - namespaces
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - nodes
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - attune.io
    resources:
    - attuneclusterpolicies
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - attune.io
    resources:
    - attunedefaults
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - attune.io
    resources:
    - attuneclusterpolicies/status
    verbs:
    - update
  - apiGroups:
    - attune.io
    resources:
    - attuneledgerarchives
    verbs:
    - create
    - delete
    - list
    - update
  - apiGroups:
    - authorization.k8s.io
    resources:
    - subjectaccessreviews
    verbs:
    - create
  - apiGroups:
    - networking.k8s.io
    resources:
    - servicecidrs
    verbs:
    - list
  - apiGroups:
    - authentication.k8s.io
    resources:
    - tokenreviews
    verbs:
    - create
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - podtemplates
    verbs:
    - get
  - apiGroups:
    - ""
    resources:
    - limitranges
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - resourcequotas
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - ""
    resources:
    - pods/eviction
    verbs:
    - create
  - apiGroups:
    - ""
    resources:
    - pods/resize
    verbs:
    - patch
  - apiGroups:
    - ""
    resources:
    - services
    verbs:
    - list
  - apiGroups:
    - apps
    resources:
    - controllerrevisions
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - daemonsets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - replicasets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - apps
    resources:
    - statefulsets
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - argoproj.io
    resources:
    - rollouts
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - attune.io
    resources:
    - attunenamespacedefaults
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - attune.io
    resources:
    - attunepolicies/status
    verbs:
    - update
  - apiGroups:
    - attune.io
    resources:
    - attuneworkloads/status
    verbs:
    - update
  - apiGroups:
    - attune.io
    resources:
    - attuneledgers
    verbs:
    - create
    - delete
    - list
    - update
  - apiGroups:
    - attune.io
    resources:
    - attunepolicies
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - attune.io
    resources:
    - attunerequests
    verbs:
    - delete
    - get
    - list
    - watch
  - apiGroups:
    - attune.io
    resources:
    - attuneworkloads
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - autoscaling
    resources:
    - horizontalpodautoscalers
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - autoscaling.k8s.io
    resources:
    - verticalpodautoscalers
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - batch
    resources:
    - cronjobs
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - batch
    resources:
    - jobs
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - events.k8s.io
    resources:
    - events
    verbs:
    - create
    - patch
  - apiGroups:
    - keda.sh
    resources:
    - scaledobjects
    verbs:
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - monitoring.coreos.com
    resources:
    - prometheuses
    verbs:
    - list
  - apiGroups:
    - policy
    resources:
    - poddisruptionbudgets
    verbs:
    - get
    - list
    - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: attune-view
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [attune.io]
    resources: [attunepolicies, attuneworkloads, attunerequests, attunenamespacedefaults, attunedefaults, attuneclusterpolicies]
    verbs: [get, list, watch]
  # The archives are cluster-scoped, so a RoleBinding does not open them.
  - apiGroups: [attune.io]
    resources: [attuneledgers, attuneledgerarchives]
    verbs: [get, list, watch]
---
# No role writes attuneworkloads: the agent acts on what they hold. Nor does one write
# the cluster-scoped kinds, which may use the agent's credentials.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: attune-edit
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [attune.io]
    resources: [attunepolicies, attunerequests, attunenamespacedefaults]
    verbs: [create, update, patch, delete, deletecollection]

---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  name: attune-cluster-policy
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "attune-cluster-policy"
subjects:
  - kind: ServiceAccount
    name: "attune"
    namespace: "attune-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  name: attune
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "attune"
subjects:
  - kind: ServiceAccount
    name: "attune"
    namespace: "attune-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  name: attune-cluster-policy
  namespace: attune-system
rules:
  - apiGroups:
    - ""
    resourceNames:
    - attune-cluster-policy
    resources:
    - configmaps
    verbs:
    - get
    - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  name: attune-self
  namespace: attune-system
rules:
  - apiGroups:
    - ""
    resourceNames:
    - attune-webhook
    resources:
    - secrets
    verbs:
    - get
    - update
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - create
  - apiGroups:
    - ""
    resources:
    - configmaps
    verbs:
    - get
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  name: attune-cluster-policy
  namespace: attune-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "attune-cluster-policy"
subjects:
  - kind: ServiceAccount
    name: "attune"
    namespace: "attune-system"

---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  name: attune-self
  namespace: attune-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "attune-self"
subjects:
  - kind: ServiceAccount
    name: "attune"
    namespace: "attune-system"

---
apiVersion: v1
kind: Service
metadata:
  name: "attune-metrics"
  namespace: "attune-system"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
spec:
  selector:
    app.kubernetes.io/name: "attune"
    app.kubernetes.io/instance: "attune"
    app.kubernetes.io/component: agent
  ports:
    - {name: metrics, port: 8080, targetPort: metrics}

---
apiVersion: v1
kind: Service
metadata:
  name: "attune-webhook"
  namespace: "attune-system"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
spec:
  selector:
    app.kubernetes.io/name: "attune"
    app.kubernetes.io/instance: "attune"
    app.kubernetes.io/component: agent
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "attune"
  namespace: "attune-system"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
spec:
  replicas: 1
  # Spelled out so that an upgrade to Recreate can remove it.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: "attune"
      app.kubernetes.io/instance: "attune"
      app.kubernetes.io/component: agent
  template:
    metadata:
      labels:
        app.kubernetes.io/component: agent
        app.kubernetes.io/instance: attune
        app.kubernetes.io/name: attune
        app.kubernetes.io/version: v0.2.0
    spec:
      serviceAccountName: "attune"
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      nodeSelector:
        kubernetes.io/os: linux
      containers:
        - name: agent
          image: "localhost/attune:v0.2.0"
          imagePullPolicy: IfNotPresent
          args:
            - --cluster-policy-configmap=attune-cluster-policy
            - --enable-webhooks=true
            - --health-probe-bind-address=:8081
            - --leader-elect=true
            - --log-format=json
            - --log-level=info
            - --max-concurrent-reconciles=4
            - --metrics-bind-address=:8080
            - --metrics-secure=true
            - --prometheus-burst=20
            - --prometheus-qps=10
            - --webhook-bind-address=:9443
            - --webhook-issue-certificate=true
            - --webhook-name=attune
          env:
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
            - {name: webhook, containerPort: 9443}
          # Calls keep coming until the Service has dropped the pod.
          lifecycle:
            preStop: {sleep: {seconds: 5}}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 576Mi
            requests:
              cpu: 50m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true

---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: "attune"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: initial-sizing.attune.io
    admissionReviewVersions: [v1]
    sideEffects: None
    # A pod is created at its template's size when the agent does not answer.
    failurePolicy: Ignore
    timeoutSeconds: 2
    # Another webhook may add a container after this one has run.
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: attune-webhook
        namespace: attune-system
        path: /size
    namespaceSelector:
      matchExpressions:
        - {key: attune.io/initial-sizing, operator: DoesNotExist}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kube-node-lease]}
    matchConditions:
      - name: has-an-owner
        expression: has(object.metadata.ownerReferences)
      - name: not-in-kube-namespaces
        expression: "!request.namespace.startsWith('kube-')"
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  - name: labelled.initial-sizing.attune.io
    admissionReviewVersions: [v1]
    sideEffects: None
    # A pod is created at its template's size when the agent does not answer.
    failurePolicy: Ignore
    timeoutSeconds: 2
    # Another webhook may add a container after this one has run.
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        name: attune-webhook
        namespace: attune-system
        path: /size
    namespaceSelector:
      matchExpressions:
        - {key: attune.io/initial-sizing, operator: In, values: [enabled]}
    matchConditions:
      - name: has-an-owner
        expression: has(object.metadata.ownerReferences)
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]

---
# The agent writes caBundle. It is left out here, so that an upgrade keeps it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: "attune"
  labels:
    app.kubernetes.io/component: agent
    app.kubernetes.io/instance: attune
    app.kubernetes.io/name: attune
    app.kubernetes.io/version: v0.2.0
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: validation.attune.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 10
    clientConfig:
      service:
        name: attune-webhook
        namespace: attune-system
        path: /validate
    rules:
      - apiGroups: [attune.io]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE]
        resources: [attunepolicies, attuneclusterpolicies, attunedefaults, attunenamespacedefaults]
    matchConditions:
      # Labels, annotations and finalizers can be edited with the agent down.
      - name: spec-changes
        expression: request.operation == "CREATE" || object.metadata.generation != oldObject.metadata.generation
      # So can spec.paused, which cannot be invalid.
      - name: more-than-a-pause
        expression: >-
          request.operation == "CREATE" || !has(object.spec) || !has(oldObject.spec) ||
          object.spec.exists(key, key != "paused" && (!(key in oldObject.spec) || object.spec[key] != oldObject.spec[key])) ||
          oldObject.spec.exists(key, key != "paused" && !(key in object.spec))
      # So is a chart's cluster policy. The next entry has its edits.
      - name: not-a-charts-cluster-policy
        expression: "!(request.kind.kind == 'AttuneClusterPolicy' && has(object.metadata.labels) && 'app.kubernetes.io/component' in object.metadata.labels && object.metadata.labels['app.kubernetes.io/component'] == 'agent')"
  - name: chart.validation.attune.io
    admissionReviewVersions: [v1]
    sideEffects: None
    # An upgrade must go through while the agent is down.
    failurePolicy: Ignore
    timeoutSeconds: 10
    clientConfig:
      service:
        name: attune-webhook
        namespace: attune-system
        path: /validate
    rules:
      - apiGroups: [attune.io]
        apiVersions: [v1alpha1]
        operations: [UPDATE]
        resources: [attuneclusterpolicies]
    matchConditions:
      - name: spec-changes
        expression: object.metadata.generation != oldObject.metadata.generation
      - name: a-charts-cluster-policy
        expression: "request.kind.kind == 'AttuneClusterPolicy' && has(object.metadata.labels) && 'app.kubernetes.io/component' in object.metadata.labels && object.metadata.labels['app.kubernetes.io/component'] == 'agent'"
