# One settled object for most controllers. NAMESPACE is replaced.
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: v1, resources: { requests: { cpu: 100m } } }]
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec: { selector: { app: web }, ports: [{ port: 80 }], trafficDistribution: PreferClose }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec: { maxUnavailable: 1, selector: { matchLabels: { app: web } } }
---
apiVersion: v1
kind: Service
metadata: { name: db }
spec: { clusterIP: None, selector: { app: db }, ports: [{ port: 5432 }] }
---
apiVersion: v1
kind: Service
metadata: { name: outside }
spec: { ports: [{ port: 80 }] }
---
apiVersion: v1
kind: Endpoints
metadata: { name: outside }
subsets: [{ addresses: [{ ip: 192.0.2.1 }], ports: [{ port: 80 }] }]
---
apiVersion: v1
kind: PersistentVolume
metadata: { name: NAMESPACE }
spec:
  storageClassName: NAMESPACE
  accessModes: [ReadWriteOnce]
  capacity: { storage: 1Gi }
  csi: { driver: csi.example.com, volumeHandle: NAMESPACE }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  serviceName: db
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Delete }
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec: { nodeName: node-1, containers: [{ name: main, image: v1 }] }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        storageClassName: NAMESPACE
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 1Gi } }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec: { containers: [{ name: main, image: v1 }] }
---
apiVersion: v1
kind: ReplicationController
metadata: { name: old }
spec:
  template:
    metadata: { labels: { app: old } }
    spec: { containers: [{ name: main, image: v1 }] }
---
apiVersion: batch/v1
kind: Job
metadata: { name: done }
spec:
  completions: 2
  completionMode: Indexed
  ttlSecondsAfterFinished: 86400
  template:
    spec: { restartPolicy: Never, containers: [{ name: main, image: finishes }] }
---
apiVersion: batch/v1
kind: Job
metadata: { name: running }
spec:
  template:
    spec: { restartPolicy: Never, containers: [{ name: main, image: v1 }] }
---
apiVersion: batch/v1
kind: Job
metadata: { name: suspended }
spec:
  suspend: true
  template:
    spec: { restartPolicy: Never, containers: [{ name: main, image: v1 }] }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: paused }
spec:
  schedule: '@daily'
  suspend: true
  jobTemplate:
    spec:
      template:
        spec: { restartPolicy: Never, containers: [{ name: main, image: v1 }] }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: all }
spec:
  hard: { pods: 20, services: 5, requests.storage: 5Gi, count/deployments.apps: 3 }
