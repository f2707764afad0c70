# Follow the hours, in place of one percentile with a fixed margin. Try it on the past first:
#   kubectl attune backtest -f adaptive.yaml --compare estimator=Percentile --compare risk=Moderate
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: search
spec:
  targetRef: {kind: Deployment, name: search}
  cpu: {estimator: Adaptive, risk: Low}
  memory: {estimator: Adaptive, risk: Low, allowDecrease: true}
  updateStrategy:
    type: Auto
