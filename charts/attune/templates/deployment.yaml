{{- if and (gt (int .Values.replicaCount) 1) (not .Values.leaderElection.enabled) }}
{{- fail "replicaCount above 1 needs leaderElection.enabled=true, or every replica would resize the same pods" }}
{{- end }}
{{- $sharded := gt (int .Values.shards) 1 }}
{{- if and $sharded (not .Values.leaderElection.enabled) }}
{{- fail "shards above 1 needs leaderElection.enabled=true, or two agents could drive one workload when the count changes" }}
{{- end }}
{{- $resources := (include "attune.size" . | fromYaml).resources }}
{{- range $shard := until (int .Values.shards) }}
{{- with $ }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "attune.metadata" (list . ($sharded | ternary (printf "-shard-%d" $shard) "")) | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  {{- if not .Values.leaderElection.enabled }}
  # Without a leader, the old pod must be gone before the new one acts.
  strategy:
    type: Recreate
  {{- else }}
  # Spelled out so that an upgrade to Recreate can remove it.
  strategy:
    type: RollingUpdate
    {{- if .Values.hostNetwork }}
    # The new pod may need the old one's ports.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "attune.selectorLabels" . | nindent 6 }}
      {{- if $sharded }}
      attune.io/shard: {{ quote $shard }}
      {{- end }}
  template:
    metadata:
      labels:
        {{- include "attune.textMap" (merge (include "attune.labels" . | fromYaml) (.Values.podLabels | default dict)) | nindent 8 }}
        {{- if $sharded }}
        attune.io/shard: {{ quote $shard }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- include "attune.textMap" . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "attune.serviceAccountName" . | quote }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- include "attune.textMap" . | nindent 8 }}
      {{- end }}
      {{- range $field := list "imagePullSecrets" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- toYaml (dict $field .) | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: agent
          image: {{ include "attune.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            {{- include "attune.args" . | nindent 12 }}
            {{- if $sharded }}
            - --shards={{ .Values.shards }}
            - --shard={{ $shard }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            {{- if dig "limits" "memory" "" $resources }}
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: {{ .Values.metrics.port }}}
            - {name: health, containerPort: {{ include "attune.healthPort" . }}}
            {{- if .Values.webhooks.enabled }}
            - {name: webhook, containerPort: {{ .Values.webhooks.port }}}
            {{- end }}
          {{- if .Values.webhooks.enabled }}
          # Calls keep coming until the Service has dropped the pod.
          lifecycle:
            preStop: {sleep: {seconds: 5}}
          {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml $resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          {{- with .Values.extraVolumeMounts }}
          volumeMounts:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with .Values.extraVolumes }}
      volumes:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
