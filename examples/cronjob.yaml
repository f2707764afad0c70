# A nightly job. It runs for a few samples a day, so it gets a longer window.
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata:
  name: nightly
spec:
  targetRef: {kind: CronJob, name: nightly}
  metricsSource: {historyWindow: 30d, queryStep: 1m, rateWindow: 2m}
  cpu: {percentile: 90}
