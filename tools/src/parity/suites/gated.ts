import { isConditionTrue, microTimestamp } from '@outtree/controller-framework';
import {
  ClusterTrustBundle,
  Lease,
  Secret,
  StorageVersion,
  StorageVersionMigration,
} from '@outtree/controller-framework/kinds';
import { gatedAutoscalerScenarios, serveMetrics } from '../fixtures/autoscalers.js';
import { deviceScenarios } from '../fixtures/device-scenarios.js';
import { gatedWorkloadScenarios } from '../fixtures/gated-workloads.js';
import { GATED_CLUSTER, GATES } from '../fixtures/gates.js';
import { newCa, saveCa } from '../fixtures/pki.js';
import { youngPodCertificateRequest } from '../fixtures/pod-certificates.js';
import { breakImages } from '../fixtures/workloads.js';
import type { Scenario, Suite } from '../suite.js';

const SIGNER = 'kubernetes.io/kube-apiserver-serving';
const [rootCa, otherCa] = [await newCa('root'), await newCa('other')];

const trustBundle: Scenario = {
  name: "the API server's signer has one trust bundle",
  compare: [ClusterTrustBundle],
  async run(world) {
    const { client, namespace } = world;
    const untilPublished = (): Promise<ClusterTrustBundle> =>
      world.until('the one bundle', async () => {
        const [first, ...others] = await client.list(ClusterTrustBundle, {
          fieldSelector: { 'spec.signerName': SIGNER },
        });
        return others.length === 0 && first?.spec.trustBundle === rootCa.pem && first;
      });
    await client.delete(ClusterTrustBundle, await untilPublished());
    const { name } = (await untilPublished()).metadata;
    for (const signerName of [SIGNER, 'example.com/signer']) {
      await client.create(ClusterTrustBundle, {
        metadata: { name: `${signerName.replace('/', ':')}:${namespace}` },
        spec: { signerName, trustBundle: otherCa.pem },
      });
    }
    await untilPublished();
    await world.patch(ClusterTrustBundle, name, {
      metadata: { labels: { namespace } },
      spec: { trustBundle: otherCa.pem },
    });
    await untilPublished();
  },
};

const storageVersions: Scenario = {
  name: 'API servers that are gone leave their StorageVersions',
  compare: [StorageVersion],
  async run(world) {
    const { client } = world;
    const name = `${world.namespace}.widgets`;
    const addServer = (id: string): Promise<Lease> =>
      client.create(Lease, {
        metadata: {
          namespace: 'kube-system',
          name: id,
          labels: { 'apiserver.kubernetes.io/identity': 'kube-apiserver' },
        },
        spec: { leaseDurationSeconds: 3600, renewTime: microTimestamp(Date.now()) },
      });
    const untilServers = (count: number): Promise<boolean> =>
      world.until(
        `${count} servers`,
        async () =>
          (await world.get(StorageVersion, name))?.status.storageVersions?.length === count,
      );
    const [older, newer] = [await addServer('older'), await addServer('newer')];
    await client.create(StorageVersion, { metadata: { name }, spec: {} });
    const entries = Object.entries({ older: 'v1', newer: 'v2', unknown: 'v2' }).map(
      ([apiServerID, encodingVersion]) => ({
        apiServerID,
        encodingVersion,
        decodableVersions: ['v1', 'v2'],
      }),
    );
    await world.patch(StorageVersion, name, { status: { storageVersions: entries } }, 'status');
    await untilServers(2);
    await world.checkpoint('two disagree');
    await client.delete(Lease, older);
    await untilServers(1);
    await world.checkpoint('one is left');
    await client.delete(Lease, newer);
    await world.until('it to go', async () => !(await world.get(StorageVersion, name)));
  },
};

const migration: Scenario = {
  name: 'a storage version migration succeeds and changes no object',
  compare: [StorageVersionMigration, Secret],
  async run(world) {
    const { client, namespace } = world;
    await client.create(Secret, { metadata: { namespace, name: 'kept' }, stringData: { a: 'b' } });
    await client.create(StorageVersionMigration, {
      metadata: { name: namespace },
      spec: { resource: { version: 'v1', resource: 'secrets' } },
    });
    await world.until('its success', async () => {
      // Upstream waits until its cache of Secrets has seen a write that is newer than the migration.
      await client.create(Secret, { metadata: { namespace: 'default', generateName: 'newer-' } });
      const conditions = (await world.get(StorageVersionMigration, namespace))?.status.conditions;
      return isConditionTrue(conditions, 'Succeeded');
    });
  },
};

export const suite: Suite = {
  manager: 'kcm',
  since: '1.34',
  controllers: [
    'deployment',
    'device-taint-eviction-controller',
    'garbagecollector',
    'horizontalpodautoscaling',
    'kube-apiserver-serving-clustertrustbundle-publisher-controller',
    'podcertificaterequest-cleaner-controller',
    'replicaset',
    'resourceclaim-controller',
    'statefulset',
    'storage-version-gc',
    'svm',
  ],
  cluster: GATED_CLUSTER,
  async flags(stage) {
    await serveMetrics(stage);
    return [
      GATES,
      `--root-ca-file=${saveCa(stage.cluster.folder, 'root', rootCa).cert}`,
      ...breakImages(stage),
      '--horizontal-pod-autoscaler-sync-period=1s',
      '--horizontal-pod-autoscaler-downscale-stabilization=2s',
    ];
  },
  kubelets: { schedule: false },
  nodes: 1,
  needsUpstream: 'each run has new keys',
  scenarios: [
    ...deviceScenarios,
    ...gatedAutoscalerScenarios,
    ...gatedWorkloadScenarios,
    trustBundle,
    storageVersions,
    migration,
    youngPodCertificateRequest,
  ],
};
