// What a cluster that still has in-tree EBS volumes was made from.

export const STORAGE_CLASS = `# For the database.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: gp2
provisioner: kubernetes.io/aws-ebs
parameters:
  type: gp2
  fsType: ext4
volumeBindingMode: WaitForFirstConsumer
`;

export const DATABASE = `apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: database
spec:
  selector:
    matchLabels: { app: database }
  template:
    metadata:
      labels: { app: database }
    spec:
      containers:
        - name: database
          image: postgres
          volumeMounts: [{ name: data, mountPath: /var/lib/postgresql }]
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        storageClassName: gp2
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 1Gi }
`;

/** Only for `migrate check` to find: the driver's work is done in the sandbox's own process. */
export const DRIVER_CONTROLLER = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ebs-csi-controller
  namespace: kube-system
spec:
  selector:
    matchLabels: { app: ebs-csi-controller }
  template:
    metadata:
      labels: { app: ebs-csi-controller }
    spec:
      containers: [{ name: ebs-plugin, image: aws-ebs-csi-driver }]
`;

export function archiveVolume(zone: string, id: string): string {
  return `# Old backups.
apiVersion: v1
kind: PersistentVolume
metadata:
  name: archive
spec:
  capacity:
    storage: 1Gi
  accessModes: [ReadWriteOnce]
  awsElasticBlockStore:
    volumeID: aws://${zone}/${id}
    fsType: ext4
`;
}
