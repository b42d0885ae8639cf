# Add this to the `components` of the kustomization that installs the EBS CSI driver.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - budget.yaml
patches:
  - path: tolerations.yaml
    target:
      kind: Deployment
      name: ebs-csi-controller
