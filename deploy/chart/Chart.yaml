apiVersion: v2
name: outtree-ccm
description: Outtree's cloud controller manager for AWS
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.25.0-0'
