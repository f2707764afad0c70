# Write each size that passes observation to the pod template, so that new pods
# start at it. Each write rolls the pods. Leave it off under Argo CD or Flux.
# The chart must have rbac.writeTemplates=true.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: billing
spec:
  targetRef: {kind: Deployment, name: billing}
  updateStrategy:
    type: Auto
    cooldown: 24h
    templatePersistence:
      enabled: true
      when: AfterSuccessfulResize
