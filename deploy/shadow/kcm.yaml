# kcm as a shadow of the live kube-controller-manager. It takes no Lease and writes nothing.
# docs/deploying.md has the command that makes the ConfigMap with the live manager's flags.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: outtree-kcm-shadow
  namespace: kube-system
  labels: { app.kubernetes.io/name: outtree-kcm-shadow }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outtree-kcm-shadow
  labels: { app.kubernetes.io/name: outtree-kcm-shadow }
rules:
  # The garbage collector follows every kind, so this includes Secrets.
  # Never add get here: on pods/exec and nodes/proxy, it runs commands in containers.
  - apiGroups: ['*']
    resources: ['*']
    verbs: [list, watch]
  - apiGroups: ['*']
    resources: ['*/scale']
    verbs: [get]
  - apiGroups: [custom.metrics.k8s.io]
    resources: ['*']
    verbs: [get]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [extension-apiserver-authentication]
    verbs: [get]
  # Reviews are not stored. They check the callers of its port, and kubelets' certificate requests.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outtree-kcm-shadow
  labels: { app.kubernetes.io/name: outtree-kcm-shadow }
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: outtree-kcm-shadow
subjects:
  - kind: ServiceAccount
    name: outtree-kcm-shadow
    namespace: kube-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: outtree-kcm-shadow
  namespace: kube-system
  labels: { app.kubernetes.io/name: outtree-kcm-shadow }
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: outtree-kcm-shadow }
  template:
    metadata:
      labels: { app.kubernetes.io/name: outtree-kcm-shadow }
    spec:
      serviceAccountName: outtree-kcm-shadow
      # Its token can read every Secret, so it stays off the Nodes that run tenants' pods.
      nodeSelector:
        node-role.kubernetes.io/control-plane: ''
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
          effect: NoSchedule
      securityContext:
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: kcm
          image: registry.invalid/outtree:0.1.0
          # These win over the file. A patch can add further flags as args.
          command:
            - kcm
            - --shadow
            - --config=/etc/outtree/flags.yaml
            - --bind-address=0.0.0.0
            - --secure-port=10257
          ports:
            - { name: https, containerPort: 10257 }
          startupProbe:
            httpGet: { scheme: HTTPS, port: https, path: /livez }
            timeoutSeconds: 15
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /livez }
            timeoutSeconds: 15
            failureThreshold: 8
          readinessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /readyz }
            timeoutSeconds: 15
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            # So that a shadow can never take the memory that the API server needs.
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: flags, mountPath: /etc/outtree, readOnly: true }
      volumes:
        - name: flags
          configMap: { name: outtree-kcm-shadow }
