# An identity that may read the pages of kcm and ccm, and nothing else. No pod uses it:
#   kubectl --namespace=kube-system create token outtree-debug-reader
apiVersion: v1
kind: ServiceAccount
metadata:
  name: outtree-debug-reader
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outtree-debug-reader
rules:
  - nonResourceURLs: [/debug/reconciles, /debug/shadow, /metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outtree-debug-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: outtree-debug-reader
subjects:
  - kind: ServiceAccount
    name: outtree-debug-reader
    namespace: kube-system
