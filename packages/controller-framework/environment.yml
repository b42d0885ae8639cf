# The programs that `/testing` starts.
name: kubernetes-1.34
channels: [conda-forge]
dependencies:
  - etcd=3.4.16
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34.3
