# The servers and the oracle of an older release that kcm follows.
name: kubernetes-1.32
channels: [conda-forge]
dependencies:
  - kubernetes-server=1.32.3
