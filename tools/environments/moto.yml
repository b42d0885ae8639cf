# Stands in for AWS.
name: moto
channels: [conda-forge]
dependencies:
  - moto=5.1.22
