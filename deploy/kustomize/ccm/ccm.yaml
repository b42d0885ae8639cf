---
# Source: outtree-ccm/templates/budgets.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: outtree-ccm
  labels:
    app.kubernetes.io/name: outtree-ccm
  namespace: kube-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: outtree-ccm

---
# Source: outtree-ccm/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: outtree-ccm
  labels:
    app.kubernetes.io/name: outtree-ccm
  namespace: kube-system
---
# Source: outtree-ccm/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: outtree-ccm
  labels:
    app.kubernetes.io/name: outtree-ccm
  namespace: kube-system
data:
  cloud.conf: "[Global]\n"

---
# Source: outtree-ccm/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outtree-ccm
  labels:
    app.kubernetes.io/name: outtree-ccm
rules:
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: ['']
    resources: [services]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [nodes/status, services/status]
    verbs: [patch]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
  # To check who asks for /metrics.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
# Source: outtree-ccm/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outtree-ccm
  labels:
    app.kubernetes.io/name: outtree-ccm
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: outtree-ccm
subjects:
  - kind: ServiceAccount
    name: outtree-ccm
    namespace: kube-system
---
# Source: outtree-ccm/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: outtree-ccm
  labels:
    app.kubernetes.io/name: outtree-ccm
  namespace: kube-system
rules:
  # RBAC cannot restrict a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cloud-controller-manager, cloud-provider-extraction-migration]
    verbs: [get, list, watch, update]
  - apiGroups: ['']
    resources: [configmaps]
    resourceNames: [extension-apiserver-authentication]
    verbs: [get]
---
# Source: outtree-ccm/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: outtree-ccm
  labels:
    app.kubernetes.io/name: outtree-ccm
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: outtree-ccm
subjects:
  - kind: ServiceAccount
    name: outtree-ccm
    namespace: kube-system

---
# Source: outtree-ccm/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: outtree-ccm
  labels:
    app.kubernetes.io/name: outtree-ccm
  namespace: kube-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: outtree-ccm
  strategy:
    # A further pod might find no free Node.
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: outtree-ccm
      annotations:
        checksum/cloud-config: "f17dd53242a628572c2a1e67982356f22f7a961e454b91bdae73f74b121fdf81"
    spec:
      serviceAccountName: outtree-ccm
      priorityClassName: system-cluster-critical
      # Pod networking and cluster DNS both wait for ccm.
      hostNetwork: true
      dnsPolicy: Default
      nodeSelector:
        node-role.kubernetes.io/control-plane: ""
      tolerations:
        - effect: NoSchedule
          key: node.cloudprovider.kubernetes.io/uninitialized
          operator: Exists
        - effect: NoSchedule
          key: node-role.kubernetes.io/control-plane
          operator: Exists
        - effect: NoSchedule
          key: node.kubernetes.io/not-ready
          operator: Exists
        - effect: NoSchedule
          key: node.kubernetes.io/network-unavailable
          operator: Exists
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchLabels:
                app.kubernetes.io/name: outtree-ccm
            topologyKey: kubernetes.io/hostname
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: ccm
          image: "registry.invalid/outtree:0.1.0"
          command: [ccm]
          args:
            - --cloud-provider=aws
            - --cloud-config=/etc/outtree/cloud.conf
            - --secure-port=10258
          ports:
            - name: https
              containerPort: 10258
          startupProbe:
            httpGet:
              scheme: HTTPS
              host: 127.0.0.1
              port: https
              path: /livez
            timeoutSeconds: 15
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet:
              scheme: HTTPS
              host: 127.0.0.1
              port: https
              path: /livez
            timeoutSeconds: 15
            failureThreshold: 8
          readinessProbe:
            httpGet:
              scheme: HTTPS
              host: 127.0.0.1
              port: https
              path: /readyz
            timeoutSeconds: 15
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: cloud-config
              mountPath: /etc/outtree
              readOnly: true
      volumes:
        - name: cloud-config
          configMap:
            name: outtree-ccm
