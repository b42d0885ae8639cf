{{/*
Under `helm upgrade --reuse-values` a value that the installed chart lacks is absent here too,
whatever values.yaml says. So each value that came after 0.1.0 has its default where it is read.
*/}}

{{/* The subcommand that the Job runs. It is empty in the modes that have a Deployment. */}}
{{- define "ccm.check" -}}
{{- if has .Values.mode (list "plan" "doctor") }}{{ .Values.mode }}{{ end }}
{{- end }}

{{- define "ccm.isShadow" -}}
{{- if eq (.Values.mode | default "run") "shadow" }}true{{ end }}
{{- end }}

{{/* Not empty in the one mode that may change anything. */}}
{{- define "ccm.isManager" -}}
{{- if eq (.Values.mode | default "run") "run" }}true{{ end }}
{{- end }}

{{/* A shadow shares the host's network with the live manager, and keeps `port` for the day that it is one. */}}
{{- define "ccm.port" -}}
{{ include "ccm.isShadow" . | empty | ternary .Values.port (.Values.shadowPort | default 10278) }}
{{- end }}

{{/* What ccm itself adds to the name of its Lease for a class. It is empty without one. */}}
{{- define "ccm.classSuffix" -}}
{{- with .Values.loadBalancerClass -}}
-{{ regexReplaceAll "[^a-z0-9]" (lower .) "-" | trunc 24 }}-{{ sha256sum . | trunc 8 }}
{{- end }}
{{- end }}

{{/* A cluster has one ccm for each class, so the names do not depend on the release. */}}
{{- define "ccm.managerName" -}}
outtree-ccm{{ include "ccm.classSuffix" . }}
{{- end }}

{{/* A Job or a shadow shares no object and no selector with the manager, so that it can be installed beside it. */}}
{{- define "ccm.name" -}}
{{ include "ccm.managerName" . }}{{ if include "ccm.check" . }}-check{{ else if include "ccm.isShadow" . }}-shadow{{ end }}
{{- end }}

{{/* Not empty in the one release that may hold what a cluster has only once. */}}
{{- define "ccm.isMain" -}}
{{- if eq (include "ccm.name" .) "outtree-ccm" }}true{{ end }}
{{- end }}

{{- define "ccm.labelsVolumes" -}}
{{- if and .Values.volumeLabels (not .Values.loadBalancerClass) }}true{{ end }}
{{- end }}

{{/* Refuses an upgrade that would put a Job, a shadow or a class's manager, in the place of a running manager. */}}
{{- define "ccm.keepManager" -}}
{{- range $name := without (list "outtree-ccm" (include "ccm.managerName" .)) (include "ccm.name" .) }}
{{- $live := lookup "apps/v1" "Deployment" $.Release.Namespace $name }}
{{- if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) $.Release.Name }}
{{- $change := include "ccm.isManager" $ | empty | ternary (printf "mode=%s" $.Values.mode) "loadBalancerClass" }}
{{- fail (printf "%s would remove the ccm that the release %s runs. Install a second release for it, with the values from `helm get values %s --output yaml`" $change $.Release.Name $.Release.Name) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "ccm.metadata" -}}
name: {{ include "ccm.name" . }}
labels:
  app.kubernetes.io/name: {{ include "ccm.name" . }}
{{- end }}

{{/* A Job runs once and its template is immutable, so each revision has its own. */}}
{{- define "ccm.jobName" -}}
{{ include "ccm.managerName" . }}-{{ .Values.mode }}-{{ .Release.Revision }}
{{- end }}

{{- define "ccm.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "ccm.name" . }}
    namespace: {{ .Release.Namespace }}
{{- end }}
