apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "ccm.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
data:
  cloud.conf: {{ toJson .Values.cloudConfig }}
