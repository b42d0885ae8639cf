# run is the manager. plan and doctor are a Job that runs that command once, and can only read.
# shadow runs beside the live manager, can only read, and reports where it would act otherwise.
mode: run

image:
  # No image is published. Build deploy/Dockerfile, and push it to a registry of your own.
  repository: registry.invalid/outtree
  # The chart's appVersion unless given.
  tag: ''
  pullSecrets: []

# Each needs a Node of its own.
replicas: 2

# The text of the --cloud-config file.
cloudConfig: |
  [Global]

# Further flags. Repeat those of the manager that you replace, above all --cluster-name.
args: []
env: []
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
podLabels: {}

# Makes this release a second manager, which serves only the Services of this class. It then needs
# another port than the first manager's.
loadBalancerClass: ''

# For health and metrics, on the Node's own network.
port: 10258
# The same for mode shadow, which may share a Node with the live manager.
shadowPort: 10278

# Runs persistentvolume-label-controller, and lets it update PersistentVolumes.
volumeLabels: false

serviceAccount:
  annotations: {}

# The rights of `ccm migrate`, for the ServiceAccount outtree-ccm-migrate. They come close to an
# administrator's, so turn this off again afterwards.
migrate:
  enabled: false
  # Others who get them, written as in a RoleBinding.
  subjects: []

# docs/chart.md has the measurements behind these.
resources:
  requests:
    cpu: 100m
    memory: 192Mi
  limits:
    memory: 512Mi

nodeSelector:
  node-role.kubernetes.io/control-plane: ''

# Added to the rule that keeps the replicas on separate Nodes.
affinity: {}

# Only what ccm needs to start a cluster. A toleration without a key would also match a Node that
# is being drained or scaled down, and the pod would return to it.
tolerations:
  - key: node.cloudprovider.kubernetes.io/uninitialized
    operator: Exists
    effect: NoSchedule
  - key: node-role.kubernetes.io/control-plane
    operator: Exists
    effect: NoSchedule
  - key: node.kubernetes.io/not-ready
    operator: Exists
    effect: NoSchedule
  - key: node.kubernetes.io/network-unavailable
    operator: Exists
    effect: NoSchedule

ebsCsiController:
  # Only if the driver has no budget yet: a pod that two budgets select cannot be evicted.
  podDisruptionBudget: false
  namespace: kube-system
