# Stands in for the Node.js of the image's base, with npm 10.
name: node-22
channels: [conda-forge]
dependencies:
  - nodejs=22.22.3
