{{- if include "ccm.check" . -}}
{{- include "ccm.keepManager" . -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "ccm.jobName" . }}
  labels:
    app.kubernetes.io/name: {{ include "ccm.name" . }}
  namespace: {{ .Release.Namespace }}
spec:
  # The exit code 2 is a result: changes or findings.
  backoffLimit: 0
  template:
    {{- include "ccm.pod" . | nindent 4 }}
{{- end }}
