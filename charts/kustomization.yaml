# The chart's CRDs as a Kustomize base, so that deploy/ needs no copy of them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - attune/crds/attune.io_attuneclusterpolicies.yaml
  - attune/crds/attune.io_attunedefaults.yaml
  - attune/crds/attune.io_attuneledgerarchives.yaml
  - attune/crds/attune.io_attuneledgers.yaml
  - attune/crds/attune.io_attunenamespacedefaults.yaml
  - attune/crds/attune.io_attunepolicies.yaml
  - attune/crds/attune.io_attunerequests.yaml
  - attune/crds/attune.io_attuneworkloads.yaml
