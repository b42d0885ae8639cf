import { controlledBy, findCondition, isDeleting, type Kind } from '@outtree/controller-framework';
import { Pod } from '@outtree/controller-framework/kinds';
import { FakeClock, waitFor } from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import {
  DeviceTaintRule,
  ResourceClaim,
  ResourceClaimTemplate,
  ResourceSlice,
} from '../../src/kinds.js';
import { metricsEndpoint } from '../support.js';
import { serveAsCustom } from './newer-kinds.js';
import { cluster, proxy, runKcm, unserve, useOwnCluster } from './own-cluster.js';

const TAINTS = '--controllers=device-taint-eviction-controller';
const BROKEN = { key: 'broken', effect: 'NoExecute', timeAdded: '2020-01-01T00:00:00Z' };
const SPEC = { devices: { requests: [{ name: 'gpu', exactly: { deviceClassName: 'gpu' } }] } };
const containers = [{ name: 'main', image: 'main' }];

useOwnCluster(
  '--feature-gates=DRADeviceTaints=true',
  '--runtime-config=resource.k8s.io/v1beta1=true',
);

let Rule: Kind<DeviceTaintRule>;
let namespace: string;
beforeAll(async () => {
  Rule = await serveAsCustom(cluster, { ...DeviceTaintRule, group: 'newer.example.org' }, 'v1');
  proxy.intercept(({ url }) => {
    url.pathname = url.pathname.replace(/resource\.k8s\.io(?=\/v1\/devicetaintrules)/, Rule.group);
    return undefined;
  });
});
beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

/** A pod that has the device of its own name, by a claim that it names or that stands for its requests. */
async function addUser(name: string, { isExtended = false, tolerations = [] as object[] } = {}) {
  const { client } = cluster;
  const resourceClaims = isExtended ? undefined : [{ name: 'gpu', resourceClaimName: name }];
  const pod = await client.create(Pod, {
    metadata: { namespace, name },
    spec: { nodeName: 'node', containers, resourceClaims },
  });
  const marks = isExtended && {
    annotations: { 'resource.kubernetes.io/extended-resource-claim': 'true' },
    ownerReferences: [controlledBy(pod)],
  };
  const finalizers = ['resource.kubernetes.io/delete-protection'];
  const claim = await client.create(ResourceClaim, {
    metadata: { namespace, name, finalizers, ...marks },
    spec: SPEC,
  });
  const results = [{ request: 'gpu', driver: 'a.io', pool: namespace, device: name, tolerations }];
  const reservedFor = [{ resource: 'pods', name, uid: pod.metadata.uid }];
  const status = { allocation: { devices: { results } }, reservedFor };
  return { pod, claim: await client.updateStatus(ResourceClaim, claim, status) };
}

const addSlice = (devices: { name: string; taints?: (typeof BROKEN)[] }[]) =>
  cluster.client.create(ResourceSlice, {
    metadata: { name: namespace },
    spec: {
      driver: 'a.io',
      nodeName: 'node',
      pool: { name: namespace, generation: 1, resourceSliceCount: 1 },
      devices,
    },
  });
const addRule = (effect: string) =>
  cluster.client.create(Rule, {
    metadata: { name: namespace },
    spec: { deviceSelector: { pool: namespace }, taint: { ...BROKEN, effect } },
  });
const evicted = async () =>
  (await cluster.client.list(Pod, { namespace }))
    .filter(isDeleting)
    .map(({ metadata }) => metadata.name);

it.each([
  ['1.36', 'v1', []],
  ['1.37', 'v1 with no rules served', ['/apis/newer.example.org/']],
  ['1.36', 'v1beta1', ['/apis/resource.k8s.io/v1/']],
])("%s evicts for a driver's taint in %s, and heeds no rule", async (release, _, hidden) => {
  hidden.forEach(unserve);
  await addUser('sound');
  await addRule('NoExecute');
  await addUser('named');
  await addUser('extended', { isExtended: true });
  const tainted = ['named', 'extended'].map((name) => ({ name, taints: [BROKEN] }));
  await addSlice([...tainted, { name: 'sound' }]);
  const kcm = runKcm(release, [TAINTS, '--concurrent-device-taint-eviction-syncs=1']);
  await expect.poll(evicted).toEqual(['extended', 'named']);
  await addUser('late');
  await cluster.client.patch(
    ResourceSlice,
    (await cluster.client.get(ResourceSlice, { name: namespace }))!,
    {
      spec: { devices: [{ name: 'late', taints: [BROKEN] }, { name: 'sound' }] },
    },
  );
  await expect.poll(evicted).toEqual(['extended', 'late', 'named']);
  expect(kcm.output()).not.toContain('Waiting until');
});

it("goes on evicting for a driver's taint when the rules stop being served", async () => {
  const rule = await addRule('None');
  await addUser('named');
  runKcm('1.37', [TAINTS]);
  await expect
    .poll(async () => (await cluster.client.get(Rule, rule.metadata))?.status)
    .toBeDefined();
  unserve('/apis/newer.example.org/');
  await addSlice([{ name: 'named', taints: [BROKEN] }]);
  await expect.poll(evicted).toEqual(['named']);
});

it('1.37 reports what a rule would evict, then what it has yet to, and then that it is done', async () => {
  await addUser('intolerant');
  const since = (Date.now() - Date.parse(BROKEN.timeAdded)) / 1000;
  const toleration = { key: 'broken', operator: 'Exists', effect: 'NoExecute' };
  await addUser('patient', {
    tolerations: [{ ...toleration, tolerationSeconds: Math.round(since) + 1e6 }],
  });
  await addUser('immune', { tolerations: [toleration] });
  await addSlice([{ name: 'immune' }]);
  const rule = await addRule('None');
  const clock = new FakeClock();
  runKcm('1.37', [TAINTS], clock);
  const report = async () => {
    clock.advance(10_000);
    const found = await cluster.client.get(Rule, rule.metadata);
    const condition = findCondition(found?.status?.conditions, 'EvictionInProgress');
    return `${condition?.status} ${condition?.reason} ${condition?.observedGeneration}: ${condition?.message}`;
  };
  await expect
    .poll(report)
    .toMatch(/^False NoEffect 1: .* 1 published .* 3 allocated .* 2 pods in 1 /);
  expect(await evicted()).toEqual([]);

  await cluster.client.patch(Rule, rule, { spec: { taint: BROKEN } });
  await expect.poll(report).toMatch(/^True PodsPendingEviction 2: .* evicted 1 pod, .* 1 pod in /);
  expect(await evicted()).toEqual(['intolerant']);
  clock.advance(1e9);
  await expect.poll(report).toMatch(/^False Completed 2: .* 2 pods$/);
  expect(await evicted()).toEqual(['intolerant', 'patient']);
});

it.each([
  [
    '1.34',
    'v1beta1',
    true,
    /^resourceclaim_controller_resource_claims{allocated="false",admin_access="false"} /,
  ],
  [
    '1.35',
    'v1',
    undefined,
    /^resourceclaim_controller_resource_claims{.*source="resource_claim_template"} /,
  ],
  [
    '1.37',
    'v1',
    undefined,
    /^dynamic_resource_allocation_resourceclaim_creates_total{.*owner_api_kind="Pod"} 1/,
  ],
])('%s makes a claim from a template in %s', async (release, version, blocks, series) => {
  if (version !== 'v1') unserve('/apis/resource.k8s.io/v1/');
  const { client } = cluster;
  await client.create(ResourceClaimTemplate, {
    metadata: { namespace, name: 't' },
    spec: { spec: SPEC },
  });
  const resourceClaims = [{ name: 'gpu', resourceClaimTemplateName: 't' }];
  await client.create(Pod, {
    metadata: { namespace, name: 'pod' },
    spec: { containers, resourceClaims },
  });
  const { args, scrape } = await metricsEndpoint();
  runKcm(release, [
    '--controllers=resourceclaim-controller',
    '--concurrent-resourceclaim-syncs=2',
    ...args,
  ]);
  const claim = await waitFor(
    'it',
    async () => (await client.list(ResourceClaim, { namespace }))[0],
  );
  expect(claim.spec).toMatchObject(SPEC);
  expect(claim.metadata.ownerReferences?.map((owner) => owner.blockOwnerDeletion)).toEqual([
    blocks,
  ]);
  await expect.poll(scrape).toContainEqual(expect.stringMatching(series));
});

it("frees an ended pod's claim for extended resources, and keeps a consumer that is no pod", async () => {
  const { client } = cluster;
  const [extended, shared] = [
    await addUser('extended', { isExtended: true }),
    await addUser('shared'),
  ];
  const other = { apiGroup: 'a.io', resource: 'groups', name: 'g', uid: 'g' };
  const reservedFor = [other, ...shared.claim.status.reservedFor!];
  await client.updateStatus(ResourceClaim, shared.claim, { ...shared.claim.status, reservedFor });
  for (const { pod } of [extended, shared])
    await client.patch(Pod, pod, { status: { phase: 'Succeeded' } }, { subresource: 'status' });
  runKcm('1.36', ['--controllers=resourceclaim-controller']);
  const statuses = async () =>
    (await client.list(ResourceClaim, { namespace })).map(({ status }) => status);
  await expect.poll(statuses).toEqual([{ ...shared.claim.status, reservedFor: [other] }]);
});
