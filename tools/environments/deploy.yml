# Installs the chart in deploy/, and checks its alerts and dashboard.
name: deploy
channels: [conda-forge]
dependencies:
  - kubernetes-helm=4.2.0
  - prometheus=2.34.0
