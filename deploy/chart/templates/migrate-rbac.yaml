{{- define "migrate.metadata" -}}
name: outtree-ccm-migrate
labels:
  app.kubernetes.io/name: outtree-ccm-migrate
{{- end }}

{{/* Never the manager's account: what runs all day should not be able to delete volumes. */}}
{{- define "migrate.subjects" -}}
subjects:
  - kind: ServiceAccount
    name: outtree-ccm-migrate
    namespace: {{ .Release.Namespace }}
  {{- with .Values.migrate.subjects }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- if and (.Values.migrate).enabled (include "ccm.isMain" .) -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "migrate.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "migrate.metadata" . | nindent 2 }}
rules:
  # migrate check
  - apiGroups: ['']
    resources: [nodes, persistentvolumes, persistentvolumeclaims]
    verbs: [get, list]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes, storageclasses, volumeattachments]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  # migrate check --fix
  - apiGroups: ['']
    resources: [nodes/status]
    verbs: [patch]
  # migrate convert
  - apiGroups: ['']
    resources: [pods]
    verbs: [list]
  - apiGroups: ['']
    resources: [persistentvolumes]
    verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "migrate.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: outtree-ccm-migrate
{{ include "migrate.subjects" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "migrate.metadata" . | nindent 2 }}
  namespace: kube-system
rules:
  # The records ebs-conversion-<volume>. RBAC cannot match a prefix.
  - apiGroups: ['']
    resources: [configmaps]
    verbs: [get, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "migrate.metadata" . | nindent 2 }}
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: outtree-ccm-migrate
{{ include "migrate.subjects" . }}
{{- end }}
