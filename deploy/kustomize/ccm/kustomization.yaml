apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  # The chart with its default values. After changing the chart: npx vitest run deploy/files -u
  - ccm.yaml
