# Maps a remote chart's containers to blocks that its Flux HelmRelease lacks so far, for:
#   kubectl attune diff search --write clusters/prod
# Pull requests use the same mapping.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: search
spec:
  targetRef: {kind: StatefulSet, name: search}
  updateStrategy:
    export:
      helmValues:
        - workload: search
          container: server
          release: HelmRelease/search
          path: resources
        - workload: search
          container: exporter
          release: HelmRelease/search
          path: metrics.resources
