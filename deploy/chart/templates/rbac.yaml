apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "ccm.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "ccm.metadata" . | nindent 2 }}
rules:
  {{- if include "ccm.check" . }}
  - apiGroups: ['']
    resources: [nodes, services{{ if include "ccm.labelsVolumes" . }}, persistentvolumes{{ end }}]
    verbs: [list, watch]
  {{- else }}
  {{- if include "ccm.isShadow" . }}
  - apiGroups: ['']
    resources: [nodes, services{{ if include "ccm.labelsVolumes" . }}, persistentvolumes{{ end }}]
    verbs: [list, watch]
  # To see whether the live manager was refused what the shadow wants.
  - apiGroups: ['']
    resources: [events]
    verbs: [list]
  {{- else }}
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get, list, watch{{ if not .Values.loadBalancerClass }}, patch, delete{{ end }}]
  - apiGroups: ['']
    resources: [services]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [{{ if not .Values.loadBalancerClass }}nodes/status, {{ end }}services/status]
    verbs: [patch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
  {{- if include "ccm.labelsVolumes" . }}
  - apiGroups: ['']
    resources: [persistentvolumes]
    verbs: [list, watch, update]
  {{- end }}
  {{- end }}
  # To check who asks for /metrics.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "ccm.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "ccm.name" . }}
{{ include "ccm.subjects" . }}
{{- if not (include "ccm.check" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "ccm.metadata" . | nindent 2 }}
  namespace: kube-system
rules:
  {{- if include "ccm.isManager" . }}
  # RBAC cannot restrict a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cloud-controller-manager{{ include "ccm.classSuffix" . | default ", cloud-provider-extraction-migration" }}]
    verbs: [get, list, watch, update]
  {{- end }}
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [extension-apiserver-authentication]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "ccm.metadata" . | nindent 2 }}
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "ccm.name" . }}
{{ include "ccm.subjects" . }}
{{- end }}
