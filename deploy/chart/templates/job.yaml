{{- if include "ccm.check" . -}}
{{- $live := lookup "apps/v1" "Deployment" .Release.Namespace "outtree-ccm" }}
{{- if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) .Release.Name }}
{{- fail (printf "mode=%s would remove the ccm that the release %s runs. Install a second release for it, with the values from `helm get values %s --output yaml`" .Values.mode .Release.Name .Release.Name) }}
{{- end -}}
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
