# Cases for promtool test rules. In values, _ is a minute with no sample.
rule_files: [../../../charts/attune/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: the leader goes, a standby waits, and then leads
    interval: 1m
    input_series:
      - series: 'attune_leader{pod="a"}'
        values: '1x9 stale'
      - series: 'attune_leader{pod="b"}'
        values: '0x19 1x10'
    alert_rule_test:
      - {eval_time: 9m, alertname: AttuneAgentDown, exp_alerts: []}
      - {eval_time: 14m, alertname: AttuneAgentDown, exp_alerts: []}
      - eval_time: 15m
        alertname: AttuneAgentDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No Attune agent is leading, or Prometheus cannot scrape it.
              description: Nothing is resized or reverted, and Attune's other alerts are blind. Run kubectl attune doctor.
      - {eval_time: 20m, alertname: AttuneAgentDown, exp_alerts: []}

  - name: one shard has no leader
    interval: 1m
    input_series:
      - {series: 'attune_leader{pod="a"}', values: '1x10'}
      - {series: 'attune_shard_held{pod="a", shard="0"}', values: '1x10'}
      - {series: 'attune_shard_held{pod="a", shard="1"}', values: '0x10'}
    alert_rule_test:
      - eval_time: 6m
        alertname: AttuneAgentDown
        exp_alerts:
          - exp_labels: {severity: critical, shard: "1"}
            exp_annotations:
              summary: No Attune agent is leading shard 1, or Prometheus cannot scrape it.
              description: Nothing is resized or reverted, and Attune's other alerts are blind. Run kubectl attune doctor.

  - name: a stall outlasts the restart that ends it
    interval: 1m
    input_series:
      - series: 'attune_stalled{pod="a"}'
        values: '0x4 1 stale'
      - series: 'attune_stalled{pod="b"}'
        values: '_x7 0x30'
    alert_rule_test:
      - {eval_time: 4m, alertname: AttuneAgentStalled, exp_alerts: []}
      - eval_time: 19m
        alertname: AttuneAgentStalled
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A loop of the Attune agent was stuck in the last 15 minutes.
              description: Resizes and reverts may be late. Run kubectl attune doctor.
      - {eval_time: 22m, alertname: AttuneAgentStalled, exp_alerts: []}

  - name: only a kind that is needed is missed
    interval: 1m
    input_series:
      - series: 'attune_dependency_required{group="argoproj.io", kind="Rollout"}'
        values: '1x30'
      - series: 'attune_dependency_available{group="argoproj.io", kind="Rollout"}'
        values: '0x19 1x10'
      - series: 'attune_dependency_required{group="autoscaling.k8s.io", kind="VerticalPodAutoscaler"}'
        values: '0x30'
      - series: 'attune_dependency_available{group="autoscaling.k8s.io", kind="VerticalPodAutoscaler"}'
        values: '0x30'
    alert_rule_test:
      - {eval_time: 9m, alertname: AttuneDependencyMissing, exp_alerts: []}
      - eval_time: 10m
        alertname: AttuneDependencyMissing
        exp_alerts:
          - exp_labels: {severity: warning, group: argoproj.io, kind: Rollout}
            exp_annotations:
              summary: Attune needs a kind that is not installed, or that it may not read.
              description: The kind is Rollout. Run kubectl attune doctor -A.
      - {eval_time: 20m, alertname: AttuneDependencyMissing, exp_alerts: []}

  - name: an invalid policy counts, and a paused one does not
    interval: 1m
    input_series:
      - series: 'attune_policy_ready{namespace="shop", policy="web", reason="InvalidConfig"}'
        values: '0x39 stale'
      - series: 'attune_policy_ready{namespace="shop", policy="web", reason="Monitoring"}'
        values: '_x40 1x5'
      - series: 'attune_policy_ready{namespace="shop", policy="api", reason="Paused"}'
        values: '0x45'
    alert_rule_test:
      - {eval_time: 29m, alertname: AttunePolicyNotReady, exp_alerts: []}
      - eval_time: 30m
        alertname: AttunePolicyNotReady
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, policy: web, reason: InvalidConfig}
            exp_annotations:
              summary: An Attune policy cannot work until someone acts.
              description: The reason is InvalidConfig. Run kubectl attune doctor web -n shop.
      - {eval_time: 40m, alertname: AttunePolicyNotReady, exp_alerts: []}

  - name: a backend fails, and then has nothing new
    interval: 1m
    input_series:
      - series: 'attune_workload_data{namespace="shop", policy="web", state="Unavailable"}'
        values: '2x19 stale'
      - series: 'attune_workload_data{namespace="shop", policy="web", state="Stale"}'
        values: '_x20 2x19 stale'
      - series: 'attune_workload_data{namespace="shop", policy="web", state="Fresh"}'
        values: '1x45'
    alert_rule_test:
      - {eval_time: 29m, alertname: AttuneDataStale, exp_alerts: []}
      - eval_time: 30m
        alertname: AttuneDataStale
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, policy: web}
            exp_annotations:
              summary: Attune has no recent usage for some workloads, and does not resize them.
              description: Run kubectl attune doctor web -n shop.
      - {eval_time: 40m, alertname: AttuneDataStale, exp_alerts: []}

  - name: a refusal lasts, and is lifted
    interval: 1m
    input_series:
      - series: 'attune_compliance_status{namespace="shop", policy="web", kind="Deployment", workload="web"}'
        values: '1x4 0x19 1x5'
    alert_rule_test:
      - {eval_time: 19m, alertname: AttuneSyncFailed, exp_alerts: []}
      - eval_time: 20m
        alertname: AttuneSyncFailed
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, policy: web, kind: Deployment, workload: web}
            exp_annotations:
              summary: Pods lack the size that Attune wants, after drift or a refused write.
              description: Run kubectl attune explain Deployment/web -n shop.
      - {eval_time: 25m, alertname: AttuneSyncFailed, exp_alerts: []}

  - name: a new leader keeps the alert, and skipping the workload ends it
    interval: 1m
    input_series:
      - series: 'attune_compliance_status{namespace="shop", policy="web", kind="Deployment", workload="web", pod="a"}'
        values: '0x9 stale'
      - series: 'attune_compliance_status{namespace="shop", policy="web", kind="Deployment", workload="web", pod="b"}'
        values: '_x10 0x9 stale'
    alert_rule_test:
      - eval_time: 15m
        alertname: AttuneSyncFailed
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, policy: web, kind: Deployment, workload: web}
            exp_annotations:
              summary: Pods lack the size that Attune wants, after drift or a refused write.
              description: Run kubectl attune explain Deployment/web -n shop.
      - {eval_time: 20m, alertname: AttuneSyncFailed, exp_alerts: []}

  - name: an edit war is resumed
    interval: 1m
    input_series:
      - series: 'attune_edit_war{namespace="shop", policy="web", kind="Deployment", workload="web", manager="argocd-controller"}'
        values: '_x5 1x9 stale'
    alert_rule_test:
      - {eval_time: 4m, alertname: AttuneThrashingDetected, exp_alerts: []}
      - eval_time: 6m
        alertname: AttuneThrashingDetected
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, policy: web, kind: Deployment, workload: web, manager: argocd-controller}
            exp_annotations:
              summary: Another writer keeps undoing Attune's work, and Attune has stopped.
              description: The field manager is "argocd-controller". Run kubectl attune explain Deployment/web -n shop.
      - {eval_time: 15m, alertname: AttuneThrashingDetected, exp_alerts: []}

  - name: a node has no room for over an hour
    interval: 1m
    input_series:
      - series: 'attune_pods_deferred{namespace="shop", policy="web"}'
        values: '0x4 1x69 0x5'
    alert_rule_test:
      - {eval_time: 64m, alertname: AttuneResizeDeferred, exp_alerts: []}
      - eval_time: 65m
        alertname: AttuneResizeDeferred
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, policy: web}
            exp_annotations:
              summary: The kubelet keeps deferring a resize.
              description: Run kubectl attune doctor web -n shop.
      - {eval_time: 75m, alertname: AttuneResizeDeferred, exp_alerts: []}

  - name: a revert fails each minute until it works
    interval: 1m
    input_series:
      - series: 'attune_revert_failures_total{namespace="shop", policy="web", kind="Deployment", workload="web"}'
        values: '_x5 1+1x14 15x20'
    alert_rule_test:
      - {eval_time: 9m, alertname: AttuneRevertFailures, exp_alerts: []}
      - eval_time: 10m
        alertname: AttuneRevertFailures
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, policy: web, kind: Deployment, workload: web}
            exp_annotations:
              summary: Attune cannot take back a size that harms pods.
              description: Run kubectl attune explain Deployment/web -n shop.
      - {eval_time: 23m, alertname: AttuneRevertFailures, exp_alerts: []}

  - name: one failed attempt is no alert
    interval: 1m
    input_series:
      - series: 'attune_revert_failures_total{namespace="shop", policy="web", kind="Deployment", workload="web"}'
        values: '_x5 1x20'
    alert_rule_test:
      - {eval_time: 7m, alertname: AttuneRevertFailures, exp_alerts: []}
      - {eval_time: 10m, alertname: AttuneRevertFailures, exp_alerts: []}
      - {eval_time: 11m, alertname: AttuneRevertFailures, exp_alerts: []}

  - name: a third revert fires for a day
    interval: 5m
    input_series:
      - series: 'attune_reverted_changes{namespace="shop", policy="web", kind="Deployment", workload="web"}'
        values: '2x9 3x320'
      - series: 'attune_reverts_total{namespace="shop", policy="web", kind="Deployment", workload="web", reason="oomkill"}'
        values: '2x9 3x320'
    alert_rule_test:
      - {eval_time: 45m, alertname: AttuneHighRevertRate, exp_alerts: []}
      - eval_time: 55m
        alertname: AttuneHighRevertRate
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, policy: web, kind: Deployment, workload: web}
            exp_annotations:
              summary: At least three of a workload's last five changes were reverted, one of them in the last day.
              description: Run kubectl attune doctor web -n shop.
      - {eval_time: 1560m, alertname: AttuneHighRevertRate, exp_alerts: []}

  - name: a third revert is the first that this process counts
    interval: 1m
    input_series:
      - series: 'attune_reverted_changes{namespace="shop", policy="web", kind="Deployment", workload="web"}'
        values: '2x9 3x9 2x5'
      - series: 'attune_reverts_total{namespace="shop", policy="web", kind="Deployment", workload="web", reason="restart"}'
        values: '_x10 1x15'
    alert_rule_test:
      - {eval_time: 9m, alertname: AttuneHighRevertRate, exp_alerts: []}
      - eval_time: 15m
        alertname: AttuneHighRevertRate
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, policy: web, kind: Deployment, workload: web}
            exp_annotations:
              summary: At least three of a workload's last five changes were reverted, one of them in the last day.
              description: Run kubectl attune doctor web -n shop.
      - {eval_time: 20m, alertname: AttuneHighRevertRate, exp_alerts: []}

  - name: a stop in a namespace, then one alert for a stop everywhere
    interval: 1m
    input_series:
      - series: 'attune_decreases_stopped{namespace="shop", scope="namespace"}'
        values: '0x4 1x4 0x10'
      - series: 'attune_decreases_stopped{namespace="shop", scope="everywhere"}'
        values: '0x9 1x4 0x5'
      - series: 'attune_decreases_stopped{namespace="bank", scope="everywhere"}'
        values: '0x9 1x4 0x5'
    alert_rule_test:
      - {eval_time: 4m, alertname: AttuneDecreasesStopped, exp_alerts: []}
      - eval_time: 7m
        alertname: AttuneDecreasesStopped
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, scope: namespace}
            exp_annotations:
              summary: Several workloads that Attune had lowered were harmed, so it has stopped decreases in shop.
              description: Run kubectl attune doctor -n shop.
      - eval_time: 12m
        alertname: AttuneDecreasesStopped
        exp_alerts:
          - exp_labels: {severity: warning, scope: everywhere}
            exp_annotations:
              summary: Several workloads that Attune had lowered were harmed, so it has stopped decreases everywhere.
              description: Run kubectl attune doctor -A.
      - {eval_time: 16m, alertname: AttuneDecreasesStopped, exp_alerts: []}

  - name: the first clamped bump is enough, for an hour
    interval: 1m
    input_series:
      - series: 'attune_oom_bump_total{namespace="shop", policy="web", result="applied"}'
        values: '1+1x80'
      - series: 'attune_oom_bump_total{namespace="shop", policy="web", result="clamped"}'
        values: '_x10 1x70'
    alert_rule_test:
      - {eval_time: 14m, alertname: AttuneOOMBumpCapped, exp_alerts: []}
      - eval_time: 15m
        alertname: AttuneOOMBumpCapped
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, policy: web}
            exp_annotations:
              summary: After an OOM kill, maxBumps or maxAllowed kept Attune from raising memory in full.
              description: Run kubectl attune explain web -n shop.
      - {eval_time: 71m, alertname: AttuneOOMBumpCapped, exp_alerts: []}

  - name: a later capped bump fires again
    interval: 1m
    input_series:
      - series: 'attune_oom_bump_total{namespace="shop", policy="web", result="capped"}'
        values: '1x99 2x70'
    alert_rule_test:
      - {eval_time: 99m, alertname: AttuneOOMBumpCapped, exp_alerts: []}
      - eval_time: 105m
        alertname: AttuneOOMBumpCapped
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, policy: web}
            exp_annotations:
              summary: After an OOM kill, maxBumps or maxAllowed kept Attune from raising memory in full.
              description: Run kubectl attune explain web -n shop.
      - {eval_time: 161m, alertname: AttuneOOMBumpCapped, exp_alerts: []}

  - name: a limit is held at the peak once
    interval: 1m
    input_series:
      - series: 'attune_memory_limit_decrease_total{namespace="shop", policy="web", result="applied"}'
        values: '1+1x80'
      - series: 'attune_memory_limit_decrease_total{namespace="shop", policy="web", result="clamped_usage"}'
        values: '_x10 1x70'
    alert_rule_test:
      - {eval_time: 14m, alertname: AttuneMemoryLimitUnsafe, exp_alerts: []}
      - eval_time: 15m
        alertname: AttuneMemoryLimitUnsafe
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, policy: web}
            exp_annotations:
              summary: A policy asks for a memory limit too close to the peak usage, and Attune kept it higher.
              description: Run kubectl attune explain web -n shop.
      - {eval_time: 71m, alertname: AttuneMemoryLimitUnsafe, exp_alerts: []}

  - name: a later skipped decrease fires again
    interval: 1m
    input_series:
      - series: 'attune_memory_limit_decrease_total{namespace="shop", policy="web", result="skipped_unsafe"}'
        values: '1x99 2x70'
    alert_rule_test:
      - {eval_time: 99m, alertname: AttuneMemoryLimitUnsafe, exp_alerts: []}
      - eval_time: 105m
        alertname: AttuneMemoryLimitUnsafe
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, policy: web}
            exp_annotations:
              summary: A policy asks for a memory limit too close to the peak usage, and Attune kept it higher.
              description: Run kubectl attune explain web -n shop.
      - {eval_time: 161m, alertname: AttuneMemoryLimitUnsafe, exp_alerts: []}

  - name: the forge fails for half an hour
    interval: 1m
    input_series:
      - series: 'attune_gitops_pr_total{namespace="shop", policy="web", result="failed"}'
        values: '0x4 1+1x29 30x20'
    alert_rule_test:
      - {eval_time: 19m, alertname: AttuneGitOpsPRFailures, exp_alerts: []}
      - eval_time: 20m
        alertname: AttuneGitOpsPRFailures
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, policy: web}
            exp_annotations:
              summary: Attune keeps failing to open or update a pull request.
              description: Run kubectl attune doctor web -n shop.
      - {eval_time: 45m, alertname: AttuneGitOpsPRFailures, exp_alerts: []}

  - name: one failed call is no alert
    interval: 1m
    input_series:
      - series: 'attune_gitops_pr_total{namespace="shop", policy="web", result="failed"}'
        values: '0x4 1x30'
    alert_rule_test:
      - {eval_time: 14m, alertname: AttuneGitOpsPRFailures, exp_alerts: []}
      - {eval_time: 20m, alertname: AttuneGitOpsPRFailures, exp_alerts: []}
      - {eval_time: 21m, alertname: AttuneGitOpsPRFailures, exp_alerts: []}
