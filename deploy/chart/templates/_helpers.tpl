{{/* A cluster has one ccm, so the names do not depend on the release. */}}
{{- define "ccm.metadata" -}}
name: outtree-ccm
labels:
  app.kubernetes.io/name: outtree-ccm
{{- end }}

{{- define "ccm.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: outtree-ccm
    namespace: {{ .Release.Namespace }}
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
