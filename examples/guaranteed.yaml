# A database whose requests equal its limits. Both must move for it to stay
# Guaranteed; one pod changes a day.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: db
spec:
  targetRef: {kind: StatefulSet, name: db}
  metricsSource: {historyWindow: 2w}
  cpu: {controlledValues: RequestsAndLimits, percentile: 99}
  memory: {controlledValues: RequestsAndLimits}
  updateStrategy: {type: OneShot, cooldown: 1d}
