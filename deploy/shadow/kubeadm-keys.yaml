# A patch that gives kcm's shadow the keys of a kubeadm control plane, and no other file of the Node.
spec:
  template:
    spec:
      # Only root may read them.
      securityContext: { runAsUser: 0, runAsGroup: 0 }
      containers:
        - name: kcm
          args:
            - --cluster-signing-cert-file=/etc/kubernetes/pki/ca.crt
            - --cluster-signing-key-file=/etc/kubernetes/pki/ca.key
            - --root-ca-file=/etc/kubernetes/pki/ca.crt
            - --service-account-private-key-file=/etc/kubernetes/pki/sa.key
          volumeMounts:
            - { name: ca-crt, mountPath: /etc/kubernetes/pki/ca.crt, readOnly: true }
            - { name: ca-key, mountPath: /etc/kubernetes/pki/ca.key, readOnly: true }
            - { name: sa-key, mountPath: /etc/kubernetes/pki/sa.key, readOnly: true }
      volumes:
        - name: ca-crt
          hostPath: { path: /etc/kubernetes/pki/ca.crt, type: File }
        - name: ca-key
          hostPath: { path: /etc/kubernetes/pki/ca.key, type: File }
        - name: sa-key
          hostPath: { path: /etc/kubernetes/pki/sa.key, type: File }
