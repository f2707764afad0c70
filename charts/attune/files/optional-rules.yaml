# The rules that the agent gets only with a value, in the namespaces that it serves.
# internal/permission says which policies need each.
rbac.secretNamespaces:
  - {apiGroups: [""], resources: [secrets], verbs: [get]}
rbac.exportConfigMaps:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, create, update, delete]}
rbac.writeTemplates:
  - {apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [patch]}
  - {apiGroups: [batch], resources: [cronjobs], verbs: [patch]}
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [patch]}
  # RBAC has no verb for a dry run alone.
  - {apiGroups: [""], resources: [pods], verbs: [create]}
