{{- $knowsUnhealthyPods := semverCompare ">=1.27.0-0" .Capabilities.KubeVersion.Version -}}
{{- if include "ccm.isManager" . -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "ccm.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
spec:
  maxUnavailable: 1
  {{- if $knowsUnhealthyPods }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ include "ccm.name" . }}
{{- if and .Values.ebsCsiController.podDisruptionBudget (include "ccm.isMain" .) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ebs-csi-controller
  namespace: {{ .Values.ebsCsiController.namespace | quote }}
spec:
  maxUnavailable: 1
  {{- if $knowsUnhealthyPods }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  {{- end }}
  selector:
    matchLabels:
      app: ebs-csi-controller
{{- end }}
{{- end }}
