import { describe, expect, it } from 'vitest';
import { rulesWith } from '../../../../test/quota-rules.js';
import { ago, NOW, podWith, sample } from '../../../../test/samples.js';
import type { Amounts } from './amounts.js';
import { deviceUsage } from './devices.js';
import { claimUsage, serviceUsage } from './others.js';
import { isPodResource, podUsage } from './pods.js';

const plain = (amounts: Amounts) =>
  Object.fromEntries([...amounts].map(([name, amount]) => [name, amount.toString()]));
const cpu = (request: string, limit?: string) => ({
  requests: { cpu: request },
  limits: limit && { cpu: limit },
});
const box = (request: string, limit?: string) => ({ name: 'main', resources: cpu(request, limit) });
const sidecar = (request: string) => ({ ...box(request), name: 'side', restartPolicy: 'Always' });

it.each([
  ['pods count/pods cpu memory ephemeral-storage requests.cpu limits.memory', true],
  ['hugepages-2Mi requests.hugepages-2Mi requests.example.com/gpu', true],
  ['limits.hugepages-2Mi example.com/gpu limits.example.com/gpu requests.storage services', false],
  ['requests.kubernetes.io/x requests.requests.example.com/gpu x.requests.cpu', false],
])('whether a quota counts pods for %s', (names, expected) => {
  expect(names.split(' ').filter((name) => isPodResource(name, rulesWith()) !== expected)).toEqual(
    [],
  );
});

describe('a pod', () => {
  it.each([
    ['adds its containers', { containers: [box('100m', '1'), box('0.2', '2')] }, '300m', '3'],
    [
      'needs its largest init container',
      { containers: [box('1')], initContainers: [box('3', '4'), box('2')] },
      '3',
      '4',
    ],
    [
      'adds its sidecars',
      { containers: [box('2')], initContainers: [sidecar('1')] },
      '3',
      undefined,
    ],
    [
      'adds an earlier sidecar to an init container',
      { initContainers: [sidecar('1'), box('3')] },
      '4',
      undefined,
    ],
    ['adds no later sidecar to one', { initContainers: [box('3'), sidecar('1')] }, '3', undefined],
    [
      'puts its own resources first',
      { containers: [box('1', '1')], resources: cpu('2', '5') },
      '2',
      '5',
    ],
    ['adds overhead to both', { containers: [box('1', '2')], overhead: { cpu: '1' } }, '2', '3'],
    ['gets no limit from overhead', { overhead: { cpu: '1' } }, '1', undefined],
    [
      'gets none on a limit of zero',
      { containers: [box('0', '0')], overhead: { cpu: '1' } },
      '1',
      '0',
    ],
    ['may ask for nothing', { containers: [{}], initContainers: [{}] }, undefined, undefined],
  ])('%s', (_, spec, requests, limits) => {
    expect(plain(podUsage(podWith(spec), NOW, rulesWith()))).toEqual({
      pods: '1',
      'count/pods': '1',
      cpu: requests,
      'requests.cpu': requests,
      'limits.cpu': limits,
    });
  });

  it('counts huge pages under both names, and an extended resource only as a request', () => {
    const requests = { 'hugepages-2Mi': '4Mi', 'example.com/gpu': '1' };
    const usage = plain(
      podUsage(podWith({ containers: [{ resources: { requests } }] }), NOW, rulesWith()),
    );
    expect(usage).toMatchObject({ 'hugepages-2Mi': '4Mi', 'requests.example.com/gpu': '1' });
    expect(usage).not.toHaveProperty(['example.com/gpu']);
  });

  it.each([
    ['growing', { resources: cpu('1', '1') }, undefined, '2', '4'],
    ['shrinking', { resources: cpu('3', '6') }, undefined, '3', '6'],
    [
      'allocated more',
      { resources: cpu('1'), allocatedResources: { cpu: '5' } },
      undefined,
      '5',
      '4',
    ],
    ['deferred', { resources: cpu('1', '1') }, 'Deferred', '2', '4'],
    ['refused its growth', { resources: cpu('1', '1') }, 'Infeasible', '1', '1'],
    ['not yet reported', {}, 'Infeasible', '2', '4'],
    ["beside another's resize", { name: 'other', resources: cpu('9', '9') }, undefined, '2', '4'],
  ])('is charged for a container that is %s', (_, reported, reason, requests, limits) => {
    const status = {
      containerStatuses: [{ name: 'main', ...reported }],
      conditions: reason && [{ type: 'PodResizePending', reason }],
    };
    const usage = plain(
      podUsage(podWith({ containers: [box('2', '4')] }, status), NOW, rulesWith()),
    );
    expect(usage).toMatchObject({ cpu: requests, 'limits.cpu': limits });
  });

  it('is charged for what a shrinking sidecar still has', () => {
    const status = { initContainerStatuses: [{ name: 'side', resources: cpu('3') }] };
    expect(
      plain(podUsage(podWith({ initContainers: [sidecar('1')] }, status), NOW, rulesWith())).cpu,
    ).toBe('3');
  });

  const deleted = (seconds: number) => ({
    deletionTimestamp: ago(seconds),
    deletionGracePeriodSeconds: 30,
  });
  it.each([
    ['is pending', 'Pending', {}, true],
    ['has succeeded', 'Succeeded', {}, false],
    ['has failed', 'Failed', {}, false],
    ['is at the end of its grace period', 'Running', deleted(30), true],
    ['is past its grace period', 'Running', deleted(31), false],
  ])('that %s', (_, phase, metadata, holdsQuota) => {
    expect(plain(podUsage(podWith({}, { phase }, metadata), NOW, rulesWith()))).toEqual({
      'count/pods': '1',
      pods: holdsQuota ? '1' : undefined,
    });
  });
});

it.each([
  ['ClusterIP', undefined, '0', '0'],
  ['NodePort', undefined, '2', '0'],
  ['LoadBalancer', true, '2', '1'],
  ['LoadBalancer', false, '1', '1'],
])('a %s Service that allocates node ports (%s)', (type, allocates, nodePorts, balancers) => {
  const spec = {
    type,
    ports: [{ nodePort: 30_000 }, {}],
    allocateLoadBalancerNodePorts: allocates,
  };
  expect(plain(serviceUsage({ spec }))).toEqual({
    services: '1',
    'count/services': '1',
    'services.nodeports': nodePorts,
    'services.loadbalancers': balancers,
  });
});

it.each([
  ['without a class', '1Gi', undefined, {}, '1Gi'],
  ['of a class', '1Gi', undefined, { storageClassName: 'gold' }, '1Gi'],
  ['that was grown', '1Gi', '2Gi', {}, '2Gi'],
  ['that is growing', '3Gi', '2Gi', {}, '3Gi'],
  ['for part of a byte', '1500m', undefined, {}, '2'],
])('a claim %s', (_, asked, granted, spec, charged) => {
  const claim = sample(
    'a',
    {},
    {
      spec: { ...spec, resources: { requests: { storage: asked } } },
      status: { allocatedResources: granted && { storage: granted } },
    },
  );
  expect(plain(claimUsage(claim, rulesWith()))).toEqual({
    persistentvolumeclaims: '1',
    'count/persistentvolumeclaims': '1',
    'requests.storage': charged,
    ...('storageClassName' in spec && {
      'gold.storageclass.storage.k8s.io/persistentvolumeclaims': '1',
      'gold.storageclass.storage.k8s.io/requests.storage': charged,
    }),
  });
});

it("takes a claim's class from the beta annotation first", () => {
  const annotations = { 'volume.beta.kubernetes.io/storage-class': 'old' };
  const usage = claimUsage(
    sample('a', { annotations }, { spec: { storageClassName: 'new' } }),
    rulesWith(),
  );
  expect(usage.has('old.storageclass.storage.k8s.io/persistentvolumeclaims')).toBe(true);
});

const gpus = (count?: number) => ({ deviceClassName: 'gpu', count });
it.each([
  ['exact requests add up', [{ exactly: gpus(2) }, { exactly: gpus() }], '3'],
  ['all devices count as 32', [{ exactly: { ...gpus(), allocationMode: 'All' } }], '32'],
  ['alternatives count as the largest', [{ firstAvailable: [gpus(2), gpus(5), gpus(1)] }], '5'],
  ['requests in the shape of v1beta1 add up', [gpus(2), { firstAvailable: [gpus(4)] }], '6'],
  ['a request of an unknown shape counts nothing', [{ name: 'new' }], undefined],
  ['no request counts nothing', undefined, undefined],
])('in a ResourceClaim, %s', (_, requests, devices) => {
  expect(plain(deviceUsage({ spec: { devices: requests && { requests } } }))).toEqual({
    'gpu.deviceclass.resource.k8s.io/devices': devices,
  });
});
