{{- if not (include "ccm.check" .) -}}
{{- include "ccm.keepManager" . }}
{{- if and .Values.loadBalancerClass (eq (include "ccm.port" .) "10258") }}
{{- fail "loadBalancerClass needs another port than 10258, on which the other manager listens on the same Nodes. Set port, to 10268 for example" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "ccm.metadata" . | nindent 2 }}
  namespace: {{ .Release.Namespace }}
spec:
  replicas: {{ include "ccm.isShadow" . | empty | ternary .Values.replicas 1 }}
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ include "ccm.name" . }}
  strategy:
    # A further pod might find no free Node.
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  template:
    {{- include "ccm.pod" . | nindent 4 }}
{{- end }}
