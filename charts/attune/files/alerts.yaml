# A Prometheus rule file. The chart makes its PrometheusRule from it.
#
# A counter's series starts at 1, which increase() cannot see. So a rule on a
# counter also takes a series that did not exist one window earlier.
groups:
  - name: attune
    rules:
      - alert: AttuneAgentDown
        expr: absent(attune_leader == 1) or (max by (shard) (attune_shard_held) == 0 and on () max(attune_leader) == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Attune agent is leading{{ with $labels.shard }} shard {{ . }}{{ end }}, or Prometheus cannot scrape it.
          description: Nothing is resized or reverted, and Attune's other alerts are blind. Run kubectl attune doctor.

      - alert: AttuneAgentStalled
        # The liveness probe ends a stall within minutes, so it is remembered for longer.
        expr: max(max_over_time(attune_stalled[15m])) == 1
        for: 0m
        labels: {severity: warning}
        annotations:
          summary: A loop of the Attune agent was stuck in the last 15 minutes.
          description: Resizes and reverts may be late. Run kubectl attune doctor.

      - alert: AttuneDependencyMissing
        expr: max by (group, kind) (attune_dependency_required == 1 and attune_dependency_available == 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Attune needs a kind that is not installed, or that it may not read.
          description: The kind is {{ $labels.kind }}. Run kubectl attune doctor -A.

      - alert: AttunePolicyNotReady
        expr: |
          min by (namespace, policy, reason) (
            attune_policy_ready{reason=~"InvalidConfig|PermissionMissing|AmbiguousMetrics|WorkloadDiscoveryFailed|ConflictCheckFailed"}
          ) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: An Attune policy cannot work until someone acts.
          description: The reason is {{ $labels.reason }}. Run kubectl attune doctor {{ $labels.policy }} {{ with $labels.namespace }}-n {{ . }}{{ else }}-A{{ end }}.

      - alert: AttuneDataStale
        expr: sum by (namespace, policy) (attune_workload_data{state=~"Stale|Unavailable"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Attune has no recent usage for some workloads, and does not resize them.
          description: Run kubectl attune doctor {{ $labels.policy }} {{ with $labels.namespace }}-n {{ . }}{{ else }}-A{{ end }}.

      - alert: AttuneSyncFailed
        expr: min by (namespace, policy, kind, workload) (attune_compliance_status) == 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Pods lack the size that Attune wants, after drift or a refused write.
          description: Run kubectl attune explain {{ $labels.kind }}/{{ $labels.workload }} -n {{ $labels.namespace }}.

      - alert: AttuneThrashingDetected
        expr: max by (namespace, policy, kind, workload, manager) (attune_edit_war) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Another writer keeps undoing Attune's work, and Attune has stopped.
          description: The field manager is "{{ $labels.manager }}". Run kubectl attune explain {{ $labels.kind }}/{{ $labels.workload }} -n {{ $labels.namespace }}.

      - alert: AttuneResizeDeferred
        expr: sum by (namespace, policy) (attune_pods_deferred) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The kubelet keeps deferring a resize.
          description: Run kubectl attune doctor {{ $labels.policy }} {{ with $labels.namespace }}-n {{ . }}{{ else }}-A{{ end }}.

      - alert: AttuneRevertFailures
        expr: |
          sum by (namespace, policy, kind, workload) (
            increase(attune_revert_failures_total[3m]) > 0
            or (last_over_time(attune_revert_failures_total[3m]) unless last_over_time(attune_revert_failures_total[1h] offset 3m))
          ) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Attune cannot take back a size that harms pods.
          description: Run kubectl attune explain {{ $labels.kind }}/{{ $labels.workload }} -n {{ $labels.namespace }}.

      - alert: AttuneHighRevertRate
        expr: |
          max by (namespace, policy, kind, workload) (attune_reverted_changes) >= 3
          and on (namespace, policy, kind, workload) (
            increase(attune_reverts_total[1d]) > 0
            or (last_over_time(attune_reverts_total[1d]) unless last_over_time(attune_reverts_total[1d] offset 1d))
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: At least three of a workload's last five changes were reverted, one of them in the last day.
          description: Run kubectl attune doctor {{ $labels.policy }} {{ with $labels.namespace }}-n {{ . }}{{ else }}-A{{ end }}.

      - alert: AttuneDecreasesStopped
        # A stop in all namespaces is one alert, with no namespace.
        expr: |
          max by (namespace, scope) (attune_decreases_stopped{scope="namespace"}) == 1
          or max by (scope) (attune_decreases_stopped{scope="everywhere"}) == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Several workloads that Attune had lowered were harmed, so it has stopped decreases {{ with $labels.namespace }}in {{ . }}{{ else }}everywhere{{ end }}.
          description: Run kubectl attune doctor {{ with $labels.namespace }}-n {{ . }}{{ else }}-A{{ end }}.

      - alert: AttuneOOMBumpCapped
        expr: |
          sum by (namespace, policy) (
            increase(attune_oom_bump_total{result=~"capped|clamped"}[1h]) > 0
            or (last_over_time(attune_oom_bump_total{result=~"capped|clamped"}[1h]) unless last_over_time(attune_oom_bump_total[1h] offset 1h))
          ) > 0
        for: 5m
        labels: {severity: info}
        annotations:
          summary: After an OOM kill, maxBumps or maxAllowed kept Attune from raising memory in full.
          description: Run kubectl attune explain {{ $labels.policy }} -n {{ $labels.namespace }}.

      - alert: AttuneMemoryLimitUnsafe
        expr: |
          sum by (namespace, policy) (
            increase(attune_memory_limit_decrease_total{result=~"clamped_usage|skipped_unsafe"}[1h]) > 0
            or (
              last_over_time(attune_memory_limit_decrease_total{result=~"clamped_usage|skipped_unsafe"}[1h])
              unless last_over_time(attune_memory_limit_decrease_total[1h] offset 1h)
            )
          ) > 0
        for: 5m
        labels: {severity: info}
        annotations:
          summary: A policy asks for a memory limit too close to the peak usage, and Attune kept it higher.
          description: Run kubectl attune explain {{ $labels.policy }} -n {{ $labels.namespace }}.

      - alert: AttuneGitOpsPRFailures
        # This counter begins at zero.
        expr: sum by (namespace, policy) (increase(attune_gitops_pr_total{result="failed"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Attune keeps failing to open or update a pull request.
          description: Run kubectl attune doctor {{ $labels.policy }} {{ with $labels.namespace }}-n {{ . }}{{ else }}-A{{ end }}.
