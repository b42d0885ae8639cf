apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "ccm.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: outtree-ccm
  strategy:
    # A further pod might find no free Node.
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: outtree-ccm
      annotations:
        checksum/cloud-config: {{ sha256sum .Values.cloudConfig | quote }}
    spec:
      serviceAccountName: outtree-ccm
      priorityClassName: system-cluster-critical
      # Pod networking and cluster DNS both wait for ccm.
      hostNetwork: true
      dnsPolicy: Default
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      tolerations:
        {{- toYaml .Values.tolerations | nindent 8 }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app.kubernetes.io/name: outtree-ccm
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
            - --cloud-provider=aws
            - --cloud-config=/etc/outtree/cloud.conf
            - --secure-port={{ .Values.port }}
            {{- if .Values.volumeLabels }}
            - --controllers=*,persistentvolume-label-controller
            {{- end }}
            {{- range .Values.args }}
            - {{ toJson . }}
            {{- end }}
          {{- with .Values.env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: https
              containerPort: {{ .Values.port }}
          startupProbe:
            {{- include "ccm.probe" "/livez" | nindent 12 }}
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            {{- include "ccm.probe" "/livez" | nindent 12 }}
            failureThreshold: 8
          readinessProbe:
            {{- include "ccm.probe" "/readyz" | nindent 12 }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: cloud-config
              mountPath: /etc/outtree
              readOnly: true
      volumes:
        - name: cloud-config
          configMap:
            name: outtree-ccm
