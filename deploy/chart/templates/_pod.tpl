{{/* The pod of the Deployment and of the Job, so that a plan is made as ccm would then run. */}}
{{- define "ccm.pod" -}}
{{- $check := include "ccm.check" . -}}
metadata:
  labels:
    app.kubernetes.io/name: {{ include "ccm.name" . }}
    {{- with .Values.podLabels }}
    {{- if hasKey . "app.kubernetes.io/name" }}
    {{- fail "podLabels cannot set 'app.kubernetes.io/name', by which the chart selects its pods" }}
    {{- end }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  annotations:
    checksum/cloud-config: {{ sha256sum .Values.cloudConfig | quote }}
    {{- with omit (.Values.podAnnotations | default dict) "checksum/cloud-config" }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- if $check }}
  restartPolicy: Never
  {{- end }}
  serviceAccountName: {{ include "ccm.name" . }}
  {{- if not (include "ccm.isShadow" .) }}
  priorityClassName: system-cluster-critical
  {{- end }}
  # Pod networking and cluster DNS both wait for ccm.
  hostNetwork: true
  dnsPolicy: Default
  {{- with .Values.image.pullSecrets }}
  imagePullSecrets:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with .Values.nodeSelector }}
  nodeSelector:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  tolerations:
    {{- toYaml .Values.tolerations | nindent 4 }}
  {{- with ternary (include "ccm.affinity" . | fromYaml) .Values.affinity (not $check) }}
  affinity:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    seccompProfile:
      type: RuntimeDefault
  containers:
    - name: ccm
      image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
      command: [ccm]
      args:
        {{- with $check }}
        - {{ . }}
        {{- end }}
        - --cloud-provider=aws
        - --cloud-config=/etc/outtree/cloud.conf
        - --secure-port={{ include "ccm.port" . }}
        {{- with .Values.loadBalancerClass }}
        - --load-balancer-class={{ . }}
        {{- end }}
        {{- if include "ccm.labelsVolumes" . }}
        - --controllers=*,persistentvolume-label-controller
        {{- end }}
        {{- range .Values.args }}
        - {{ toJson . }}
        {{- end }}
        {{- if include "ccm.isShadow" . }}
        - --shadow
        {{- end }}
      {{- with .Values.env }}
      env:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if not $check }}
      ports:
        - name: https
          containerPort: {{ include "ccm.port" . }}
      startupProbe:
        {{- include "ccm.probe" "/livez" | nindent 8 }}
        periodSeconds: 5
        failureThreshold: 60
      livenessProbe:
        {{- include "ccm.probe" "/livez" | nindent 8 }}
        failureThreshold: 8
      readinessProbe:
        {{- include "ccm.probe" "/readyz" | nindent 8 }}
      {{- end }}
      resources:
        {{- toYaml .Values.resources | nindent 8 }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
      volumeMounts:
        - name: cloud-config
          mountPath: /etc/outtree
          readOnly: true
        {{- with .Values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: cloud-config
      configMap:
        name: {{ include "ccm.name" . }}
    {{- with .Values.extraVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}

{{/* The user's affinity, and one Node for each replica, because they listen on the same host port. */}}
{{- define "ccm.affinity" -}}
{{- $affinity := deepCopy (.Values.affinity | default dict) }}
{{- $anti := $affinity.podAntiAffinity | default dict }}
{{- $required := "requiredDuringSchedulingIgnoredDuringExecution" }}
{{- $replicas := dict "matchLabels" (dict "app.kubernetes.io/name" (include "ccm.name" .)) }}
{{- $apart := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" $replicas }}
{{- $_ := set $anti $required (prepend (get $anti $required | default list) $apart) }}
{{- toYaml (set $affinity "podAntiAffinity" $anti) }}
{{- end }}

{{/* The loopback address, because a Node has no other until ccm has initialised it. */}}
{{- define "ccm.probe" -}}
httpGet:
  scheme: HTTPS
  host: 127.0.0.1
  port: https
  path: {{ . }}
timeoutSeconds: 15
{{- end }}
