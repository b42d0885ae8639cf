# Its kube-controller-manager still has the AWS provider, which ccm is compared with.
name: kubernetes-1.25
channels: [conda-forge]
dependencies:
  - kubernetes-server=1.25.3
