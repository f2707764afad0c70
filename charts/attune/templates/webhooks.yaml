{{- if .Values.webhooks.enabled }}
{{- $name := include "attune.fullname" . }}
{{- $service := dict "name" (print $name "-webhook") "namespace" .Release.Namespace }}
apiVersion: v1
kind: Service
metadata:
  {{- include "attune.metadata" (list . "-webhook") | nindent 2 }}
spec:
  selector:
    {{- include "attune.selectorLabels" . | nindent 4 }}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
# The agent writes caBundle. It is left out here, so that an upgrade keeps it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "attune.webhookMetadata" . | nindent 2 }}
webhooks:
  - name: validation.attune.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ .Values.webhooks.failurePolicy }}
    timeoutSeconds: 10
    clientConfig:
      service:
        {{- toYaml (merge (dict "path" "/validate") $service) | nindent 8 }}
    rules:
      - apiGroups: [attune.io]
        apiVersions: [v1alpha1]
        operations: [CREATE, UPDATE]
        resources: [attunepolicies, attuneclusterpolicies, attunedefaults, attunenamespacedefaults]
    matchConditions:
      # Labels, annotations and finalizers can be edited with the agent down.
      - name: spec-changes
        expression: request.operation == "CREATE" || object.metadata.generation != oldObject.metadata.generation
      # So can spec.paused, which cannot be invalid.
      - name: more-than-a-pause
        expression: >-
          request.operation == "CREATE" || !has(object.spec) || !has(oldObject.spec) ||
          object.spec.exists(key, key != "paused" && (!(key in oldObject.spec) || object.spec[key] != oldObject.spec[key])) ||
          oldObject.spec.exists(key, key != "paused" && !(key in object.spec))
      {{- if .Values.prometheus.address }}
      # The chart's own defaults are created before the agent can answer.
      - name: not-the-charts-defaults
        expression: {{ printf "request.kind.kind != 'AttuneDefaults' || object.metadata.name != '%s'" $name | quote }}
      {{- end }}
      {{- $fromAChart := "request.kind.kind == 'AttuneClusterPolicy' && has(object.metadata.labels) && 'app.kubernetes.io/component' in object.metadata.labels && object.metadata.labels['app.kubernetes.io/component'] == 'agent'" }}
      # So is a chart's cluster policy. The next entry has its edits.
      - name: not-a-charts-cluster-policy
        expression: {{ printf "!(%s)" $fromAChart | quote }}
  - name: chart.validation.attune.io
    admissionReviewVersions: [v1]
    sideEffects: None
    # An upgrade must go through while the agent is down.
    failurePolicy: Ignore
    timeoutSeconds: 10
    clientConfig:
      service:
        {{- toYaml (merge (dict "path" "/validate") $service) | nindent 8 }}
    rules:
      - apiGroups: [attune.io]
        apiVersions: [v1alpha1]
        operations: [UPDATE]
        resources: [attuneclusterpolicies]
    matchConditions:
      - name: spec-changes
        expression: object.metadata.generation != oldObject.metadata.generation
      - name: a-charts-cluster-policy
        expression: {{ quote $fromAChart }}
{{- if include "attune.sizesNewPods" . }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "attune.webhookMetadata" . | nindent 2 }}
webhooks:
  {{- /* A selector cannot say "or", so the namespaces with the label have an entry of their own. */}}
  {{- range $labelled := list false true }}
  - name: {{ if $labelled }}labelled.{{ end }}initial-sizing.attune.io
    admissionReviewVersions: [v1]
    sideEffects: None
    # A pod is created at its template's size when the agent does not answer.
    failurePolicy: Ignore
    timeoutSeconds: 2
    # Another webhook may add a container after this one has run.
    reinvocationPolicy: IfNeeded
    clientConfig:
      service:
        {{- toYaml (merge (dict "path" "/size") $service) | nindent 8 }}
    namespaceSelector:
      matchExpressions:
        {{- if $labelled }}
        - {key: attune.io/initial-sizing, operator: In, values: [enabled]}
        {{- else }}
        - {key: attune.io/initial-sizing, operator: DoesNotExist}
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kube-node-lease]}
        {{- end }}
        {{- with include "attune.watchNamespaces" $ | splitList "," | compact }}
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
        {{- end }}
    matchConditions:
      - name: has-an-owner
        expression: has(object.metadata.ownerReferences)
      {{- if not $labelled }}
      - name: not-in-kube-namespaces
        expression: "!request.namespace.startsWith('kube-')"
      {{- end }}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  {{- end }}
{{- end }}
{{- end }}
