# The image has kcm under upstream's name, so the command, its flags and the probes stay as they are.
spec:
  containers:
    - name: kube-controller-manager
      image: registry.invalid/outtree:0.1.0
