# What `kubectl attune check` needs in CI. It reads no Secret or ConfigMap, and can change nothing.
# Here the workloads are in `shop`, and Prometheus is the Service `prometheus` in `monitoring`.
apiVersion: v1
kind: ServiceAccount
metadata: {name: attune-check, namespace: shop}
---
# Repeat this Role and its binding in each namespace that the manifests name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: attune-check, namespace: shop}
rules:
  - apiGroups: [""]
    resources: [pods, limitranges, resourcequotas]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets, controllerrevisions]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
  # These two groups need not be installed.
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [list]
  - apiGroups: [attune.io]
    resources: [attunepolicies, attunenamespacedefaults]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: attune-check, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: attune-check}
subjects: [{kind: ServiceAccount, name: attune-check, namespace: shop}]
---
# The way to Prometheus through the API server. A query is a POST, which RBAC calls create, so keep
# Prometheus's admin and lifecycle APIs off. With --prometheus-url, leave this Role out.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: attune-check-usage, namespace: monitoring}
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["http:prometheus:9090"]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: attune-check-usage, namespace: monitoring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: attune-check-usage}
subjects: [{kind: ServiceAccount, name: attune-check, namespace: shop}]
---
# Optional: the cluster's prices and defaults, and the nodes that a new DaemonSet would run on.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: attune-check}
rules:
  - apiGroups: [attune.io]
    resources: [attunedefaults]
    verbs: [list]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: attune-check}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: attune-check}
subjects: [{kind: ServiceAccount, name: attune-check, namespace: shop}]
