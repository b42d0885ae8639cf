{{- if not (include "ccm.check" .) -}}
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
    {{- include "ccm.pod" . | nindent 4 }}
{{- end }}
