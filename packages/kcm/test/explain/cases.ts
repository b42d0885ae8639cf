import type { Kind } from '@outtree/controller-framework';
import {
  ConfigMap,
  CronJob,
  DaemonSet,
  Deployment,
  EndpointSlice,
  HorizontalPodAutoscaler,
  Job,
  Namespace,
  Node,
  PersistentVolumeClaim,
  Pod,
  PodDisruptionBudget,
  ResourceQuota,
  Secret,
  Service,
  StatefulSet,
  StorageClass,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import { cluster } from '../cluster.js';
import {
  addNode,
  containers,
  CRASHING,
  DRIVER,
  HOLD,
  type Place,
  READY,
  setStatus,
  unready,
  usesData,
  workload,
} from './objects.js';

export interface Case {
  /** Also its namespace. */
  readonly name: string;
  /** Runs beside a manager. It may resolve to one more way to ask. */
  readonly make: (place: Place) => Promise<unknown>;
  readonly ask: readonly string[];
  /** Each cause as `Kind name Reason: message`, the deepest first. */
  readonly causes: readonly RegExp[];
}

export const PASSWORD = 'hunter2hunter2';
const YEARLY = '0 0 1 1 *';
const job = (spec: object = {}, podSpec: object = {}) => ({
  spec: {
    template: {
      metadata: { labels: { app: 'batch' } },
      spec: { containers, restartPolicy: 'Never', ...podSpec },
    },
    ...spec,
  },
});
const cronJob = (spec: object) => ({
  spec: { schedule: YEARLY, timeZone: 'Etc/UTC', jobTemplate: job(), ...spec },
});
const service = (spec: object = {}) => ({
  spec: { selector: { app: 'web' }, ports: [{ port: 80 }], ...spec },
});
const budget = (spec: object) => ({ spec: { selector: { matchLabels: { app: 'web' } }, ...spec } });
const autoscaler = (target: object) => ({
  spec: {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    maxReplicas: 1,
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target } }],
  },
});
const HALF = { type: 'Utilization', averageUtilization: 50 };
const LONG_AGO = { lastScheduleTime: '2020-01-01T00:00:00Z' };

async function noRoom({ add }: Place) {
  const quota = await add(ResourceQuota, 'small', { spec: { hard: { pods: '0' } } });
  await waitFor(
    'the usage',
    async () => (await cluster.client.get(ResourceQuota, quota.metadata))?.status.used,
  );
}

function scaled(target: object, podSpec: object = {}) {
  return async ({ add, deployment, report }: Place) => {
    await deployment({}, { nodeName: 'worker', ...podSpec });
    const conditions = [
      { type: 'Ready', status: 'True', lastTransitionTime: '2020-01-01T00:10:00Z' },
    ];
    await report('web', { ...READY, conditions, startTime: '2020-01-01T00:00:00Z' });
    await add(HorizontalPodAutoscaler, 'web', autoscaler(target));
  };
}

async function attached(place: Place, nodeName: string) {
  await place.disk();
  const pod = await place.pod('old', READY, { ...usesData, nodeName });
  const attachment = await place.attachment();
  await setStatus(VolumeAttachment, attachment, { attached: true });
  await waitFor('the Node to list the volume', async () =>
    (await cluster.client.get(Node, { name: nodeName }))?.status.volumesAttached?.some(({ name }) =>
      name.endsWith(place.namespace),
    ),
  );
  return { pod, attachment };
}

export const cases: readonly Case[] = [
  {
    name: 'old-shop',
    async make({ add, self }) {
      await add(ConfigMap, 'orders', {}, { finalizers: ['example.com/backup'] });
      await add(Secret, 'key', { stringData: { password: PASSWORD } }, { finalizers: HOLD });
      await cluster.client.delete(Namespace, self);
    },
    ask: ['namespace/old-shop'],
    causes: [
      /^ConfigMap orders ForeignFinalizer: .*example.com\/backup/,
      /^Secret key ForeignFinalizer: .*example.com\/hold/,
    ],
  },
  {
    name: 'held-claim',
    async make({ claim, pod }) {
      const data = await claim();
      await pod('db', CRASHING, usesData);
      await cluster.client.delete(PersistentVolumeClaim, data);
    },
    ask: ['pvc/data'],
    causes: [/^PersistentVolumeClaim data ClaimInUse: .*pod db still uses/],
  },
  {
    name: 'bound-volume',
    async make({ disk }) {
      await disk();
      await cluster.kubectl('delete', 'pv/bound-volume', '--wait=false');
    },
    ask: ['pv/bound-volume'],
    causes: [/^PersistentVolume bound-volume VolumeBound: .*bound-volume\/data/],
  },
  {
    name: 'foreground',
    async make({ add, ownedBy }) {
      const top = await add(ConfigMap, 'top');
      const middle = await add(ConfigMap, 'middle', {}, ownedBy(top));
      await add(Secret, 'bottom', {}, { ...ownedBy(middle), finalizers: HOLD });
      // Once the collector has taken this one, it knows of the one before.
      const { metadata } = await add(
        Secret,
        'stray',
        {},
        ownedBy({ ...top, metadata: { ...top.metadata, uid: 'gone' } }),
      );
      await waitFor('the collector', async () => !(await cluster.client.get(Secret, metadata)));
      await cluster.client.delete(ConfigMap, top, { propagationPolicy: 'Foreground' });
    },
    ask: ['cm/top'],
    causes: [/^Secret bottom ForeignFinalizer: .*example.com\/hold/],
  },
  {
    name: 'shop',
    make: (place) => place.deployment({ replicas: 2 }).then(() => place.report('web', CRASHING, 2)),
    ask: ['deployment/web'],
    causes: Array.from(
      { length: 2 },
      () => /^Pod web-\S+ CrashLoopBackOff: Container main .*exit code 3/,
    ),
  },
  {
    name: 'quota',
    async make(place) {
      await noRoom(place);
      await place.deployment();
      await place.add(StatefulSet, 'db', workload('db'));
      await place.add(DaemonSet, 'agent', workload('agent'));
    },
    ask: ['deploy/web', 'sts/db', 'ds/agent'],
    causes: [/^(ReplicaSet|StatefulSet|DaemonSet) \S+ FailedCreate: .*exceeded quota: small/],
  },
  {
    name: 'admission',
    async make({ self, deployment }) {
      const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
      await cluster.client.patch(Namespace, self, { metadata: { labels } });
      await deployment({}, { hostNetwork: true });
    },
    ask: ['deploy/web'],
    causes: [/^ReplicaSet \S+ FailedCreate: .*violates PodSecurity "baseline/],
  },
  {
    name: 'paused',
    make: ({ deployment }) => deployment({ paused: true }),
    ask: ['deploy/web'],
    causes: [/^Deployment web DeploymentPaused/],
  },
  {
    name: 'image',
    async make({ add, report }) {
      await add(StatefulSet, 'db', workload('db', { replicas: 3 }, { nodeName: 'worker' }));
      await report(
        'db',
        unready({ waiting: { reason: 'ImagePullBackOff', message: 'not found' } }),
      );
    },
    ask: ['sts/db'],
    causes: [/^Pod db-0 ImagePullBackOff: .*cannot pull shop:2: not found/],
  },
  {
    name: 'outdated',
    async make({ add, report }) {
      const set = await add(StatefulSet, 'db', workload('db', {}, { nodeName: 'worker' }));
      await report('db', CRASHING);
      const template = { spec: { containers: [{ name: 'main', image: 'shop:3' }] } };
      await cluster.client.patch(StatefulSet, set, { spec: { template } });
    },
    ask: ['sts/db'],
    causes: [/^Pod db-0 CrashLoopBackOff/, /^StatefulSet db RolloutBlocked: Pod db-0 is outdated/],
  },
  {
    name: 'on-delete',
    async make({ add, report }) {
      const template = { spec: { containers: [{ name: 'main', image: 'shop:3' }] } };
      for (const [app, kind] of Object.entries<Kind>({ db: StatefulSet, agent: DaemonSet })) {
        const onWorker = { nodeSelector: { role: 'worker' } };
        const set = await add(
          kind,
          app,
          workload(app, { updateStrategy: { type: 'OnDelete' } }, onWorker),
        );
        await report(app, READY);
        await cluster.client.patch(kind, set, { spec: { template } } as never);
      }
    },
    ask: ['sts/db', 'ds/agent'],
    causes: [/ UpdateOnDelete: .*leaves 1 pod outdated/],
  },
  {
    name: 'recreate',
    async make({ deployment, report }) {
      const made = await deployment(
        { strategy: { type: 'Recreate' } },
        { nodeName: 'worker', terminationGracePeriodSeconds: 1 },
      );
      await report('web', READY);
      const template = { spec: { containers: [{ name: 'main', image: 'shop:3' }] } };
      await cluster.client.patch(Deployment, made, { spec: { template } });
    },
    ask: ['deploy/web'],
    causes: [/^Pod web-\S+ TerminationOverdue: .*kubelet on worker/],
  },
  {
    name: 'unschedulable',
    async make({ add, report }) {
      await add(DaemonSet, 'agent', workload('agent', {}, { nodeSelector: { role: 'worker' } }));
      const message = '0/1 nodes are available: 1 Insufficient cpu.';
      await report('agent', { conditions: [{ type: 'PodScheduled', status: 'False', message }] });
    },
    ask: ['ds/agent'],
    causes: [/^Pod agent-\S+ Unschedulable: .*Insufficient cpu/],
  },
  {
    name: 'drain',
    async make({ add, pod }) {
      await addNode('leaving', 'True', { unschedulable: true });
      await pod('web-1', READY, { nodeName: 'leaving' });
      await pod('web-2', unready({ running: {} }));
      await add(PodDisruptionBudget, 'web', budget({ minAvailable: 1 }));
    },
    ask: ['node/leaving', 'pod/web-1', 'pdb/web'],
    causes: [
      /^Pod web-2 ProbeFailing: .*readiness probe/,
      /^PodDisruptionBudget web InsufficientPods: .*needs 1 healthy pod and has 1/,
    ],
  },
  {
    name: 'tight-budget',
    async make({ add, pod }) {
      await pod('web-1');
      await add(PodDisruptionBudget, 'web', budget({ minAvailable: 1 }));
    },
    ask: ['pdb/web'],
    causes: [/^PodDisruptionBudget web BudgetTooTight/],
  },
  {
    name: 'no-attach',
    async make({ disk, pod, attachment }) {
      await disk();
      await pod('db', {}, usesData);
      const made = await attachment();
      await setStatus(VolumeAttachment, made, { attachError: { message: 'too many disks' } });
      return `volumeattachment/${made.metadata.name}`;
    },
    ask: ['pod/db', 'pvc/data', 'pv/no-attach'],
    causes: [
      /^VolumeAttachment \S+ FailedAttachVolume: .*attach the volume to worker: too many disks/,
    ],
  },
  {
    name: 'no-detach',
    async make(place) {
      const { pod, attachment } = await attached(place, 'spare');
      await cluster.client.patch(VolumeAttachment, attachment, { metadata: { finalizers: HOLD } });
      await setStatus(VolumeAttachment, attachment, {
        detachError: { message: 'the disk is busy' },
      });
      await cluster.client.delete(Pod, pod, { gracePeriodSeconds: 0 });
      await place.pod('new', {}, usesData);
      return `volumeattachment/${attachment.metadata.name}`;
    },
    ask: ['pod/new', 'pvc/data', 'pv/no-detach'],
    causes: [
      /^VolumeAttachment \S+ FailedDetachVolume: .*from spare: the disk is busy/,
      /^VolumeAttachment \S+ ForeignFinalizer/,
    ],
  },
  {
    name: 'dead-node',
    async make(place) {
      const node = await addNode('dead', 'Unknown');
      const { pod } = await attached(place, 'dead');
      await setStatus(Node, node, { volumesInUse: [`kubernetes.io/csi/${DRIVER}^dead-node`] });
      await cluster.client.delete(Pod, pod, { gracePeriodSeconds: 0 });
      await place.pod('new', {}, usesData);
    },
    ask: ['pod/new'],
    causes: [
      /^Node dead NodeNotReady: .*Kubelet stopped/,
      /^VolumeAttachment \S+ VolumeStillMounted/,
    ],
  },
  {
    name: 'multi-attach',
    make: (place) => attached(place, 'spare').then(() => place.pod('new', {}, usesData)),
    ask: ['pod/new'],
    causes: [
      /^Pod new FailedAttachVolume: .*one Node only, and spare has it for multi-attach\/old/,
    ],
  },
  {
    name: 'no-pods',
    make: ({ add, pod }) =>
      pod('web').then(() => add(Service, 'web', service({ selector: { app: 'wbe' } }))),
    ask: ['svc/web'],
    causes: [/^Service web NoPodsSelected: .*app=wbe matches no running pod/],
  },
  {
    name: 'unready-pods',
    make: ({ add, pod }) =>
      pod('web', unready({ running: {} })).then(() => add(Service, 'web', service())),
    ask: ['svc/web'],
    causes: [/^Pod web ProbeFailing/],
  },
  {
    name: 'named-port',
    make: ({ add, pod }) =>
      pod('web').then(() =>
        add(Service, 'web', service({ ports: [{ port: 80, targetPort: 'http' }] })),
      ),
    ask: ['svc/web'],
    causes: [/^Service web NamedPortMissing: .*http \(TCP\)/],
  },
  {
    name: 'no-selector',
    async make({ add }) {
      await add(Service, 'web', service({ selector: undefined }));
      await add(
        EndpointSlice,
        'web',
        { addressType: 'IPv4' },
        { labels: { 'kubernetes.io/service-name': 'web' } },
      );
    },
    ask: ['svc/web'],
    causes: [/^Service web NoSelector/],
  },
  {
    name: 'no-target',
    make: ({ add }) => add(HorizontalPodAutoscaler, 'web', autoscaler(HALF)),
    ask: ['hpa/web'],
    causes: [/^HorizontalPodAutoscaler web FailedGetScale: .*"web" not found/],
  },
  {
    name: 'no-metrics',
    make: scaled(HALF, {
      containers: [{ ...containers[0], resources: { requests: { cpu: '1' } } }],
    }),
    ask: ['hpa/web'],
    causes: [
      /^HorizontalPodAutoscaler web FailedGetResourceMetric: .*metrics API is not installed/,
    ],
  },
  {
    name: 'no-requests',
    make: scaled(HALF),
    ask: ['hpa/web'],
    causes: [/^HorizontalPodAutoscaler web FailedGetResourceMetric: .*needs a request for cpu/],
  },
  {
    name: 'at-maximum',
    make: scaled({ type: 'AverageValue', averageValue: '100m' }),
    ask: ['hpa/web'],
    causes: [/^HorizontalPodAutoscaler web TooManyReplicas: .*maxReplicas of 1/],
  },
  {
    name: 'suspended',
    async make({ add }) {
      await add(CronJob, 'report', cronJob({ suspend: true }));
      await add(Job, 'report', job({ suspend: true }));
    },
    ask: ['cj/report', 'job/report'],
    causes: [/^(Cron)?Job report Suspended/],
  },
  {
    name: 'forbid',
    async make({ add, report }) {
      const cron = await add(CronJob, 'report', cronJob({ concurrencyPolicy: 'Forbid' }));
      const { apiVersion, kind, metadata } = await add(
        Job,
        'last',
        job({}, { nodeName: 'worker' }),
      );
      await report('batch', READY);
      const { namespace, name, uid } = metadata;
      await setStatus(CronJob, cron, {
        ...LONG_AGO,
        active: [{ apiVersion, kind, namespace, name, uid }],
      });
    },
    ask: ['cj/report'],
    causes: [/^CronJob report JobAlreadyActive: The run of 2021-01-01.*Forbid and Job last/],
  },
  {
    name: 'deadline',
    async make({ add }) {
      // A deadline of zero has passed whenever this runs.
      await setStatus(
        CronJob,
        await add(CronJob, 'report', cronJob({ startingDeadlineSeconds: 0 })),
        LONG_AGO,
      );
    },
    ask: ['cj/report'],
    causes: [/^CronJob report MissedDeadline: The run of 2021-01-01/],
  },
  {
    name: 'bad-zone',
    // The API server finds this in the zone database, though it is no place.
    make: ({ add }) => add(CronJob, 'report', cronJob({ timeZone: 'Factory' })),
    ask: ['cj/report'],
    causes: [/^CronJob report UnknownTimeZone: .*"Factory"/],
  },
  {
    name: 'back-off',
    async make({ add, report }) {
      await add(Job, 'report', job({}, { nodeName: 'worker' }));
      // It ends in the future, so that the back-off outlasts the tests.
      const finishedAt = new Date(Date.now() + 3_600_000).toISOString();
      await report('batch', {
        ...unready({ terminated: { exitCode: 3, finishedAt } }),
        phase: 'Failed',
      });
    },
    ask: ['job/report'],
    causes: [/^Job report BackOff: After 1 failed pod/],
  },
  {
    name: 'no-class',
    async make({ claim, pod }) {
      await claim({ storageClassName: 'fsat' });
      await pod('db', {}, { ...usesData, nodeName: undefined });
    },
    ask: ['pvc/data', 'pod/db'],
    causes: [/^PersistentVolumeClaim data ProvisioningFailed: StorageClass fsat does not exist/],
  },
  {
    name: 'no-provisioner',
    async make({ add, claim }) {
      await add(StorageClass, 'fast', { provisioner: DRIVER });
      await claim({ storageClassName: 'fast' });
    },
    ask: ['pvc/data'],
    causes: [/^PersistentVolumeClaim data ExternalProvisioning: Waiting for disks.example.com/],
  },
];
