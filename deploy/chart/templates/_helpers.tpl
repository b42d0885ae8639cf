{{/*
Under `helm upgrade --reuse-values` a value that the installed chart lacks is absent here too,
whatever values.yaml says. So each value that came after 0.1.0 has its default where it is read.
*/}}

{{/* The subcommand that the Job runs. It is empty in mode run. */}}
{{- define "ccm.check" -}}
{{- if ne (.Values.mode | default "run") "run" }}{{ .Values.mode }}{{ end }}
{{- end }}

{{/*
A cluster has one ccm, so the names do not depend on the release. A Job shares no object and no
selector with it, so that it can be installed beside it.
*/}}
{{- define "ccm.name" -}}
outtree-ccm{{ if include "ccm.check" . }}-check{{ end }}
{{- end }}

{{- define "ccm.metadata" -}}
name: {{ include "ccm.name" . }}
labels:
  app.kubernetes.io/name: {{ include "ccm.name" . }}
{{- end }}

{{/* A Job runs once and its template is immutable, so each revision has its own. */}}
{{- define "ccm.jobName" -}}
outtree-ccm-{{ .Values.mode }}-{{ .Release.Revision }}
{{- end }}

{{- define "ccm.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "ccm.name" . }}
    namespace: {{ .Release.Namespace }}
{{- end }}
