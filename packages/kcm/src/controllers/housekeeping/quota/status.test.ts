import { describe, expect, it } from 'vitest';
import { rulesWith } from '../../../../test/quota-rules.js';
import { NOW, podWith, sample } from '../../../../test/samples.js';
import { isClaimInScope, isPodInScope } from './scopes.js';
import { furtherResource, quotaStatus } from './status.js';

const GPUS = 'gpu.deviceclass.resource.k8s.io/devices';

describe('scopes', () => {
  const asking = (resources: object) => ({ containers: [{}, { resources }] });
  const required = (term: object) => ({
    requiredDuringSchedulingIgnoredDuringExecution: [{}, term],
  });
  const preferred = (podAffinityTerm: object) => ({
    preferredDuringSchedulingIgnoredDuringExecution: [{ podAffinityTerm }],
  });

  it.each([
    ['Terminating', { activeDeadlineSeconds: 1 }, true],
    ['Terminating', {}, false],
    ['BestEffort', { containers: [{}] }, true],
    ['BestEffort', asking({ requests: { cpu: '0', 'ephemeral-storage': '1Gi' } }), true],
    ['BestEffort', asking({ requests: { cpu: '1m' } }), false],
    ['BestEffort', asking({ limits: { memory: '1' } }), false],
    ['BestEffort', { initContainers: [{ resources: { requests: { cpu: '1' } } }] }, false],
    ['BestEffort', { resources: { requests: { cpu: '1' } } }, false],
  ])('%s, and not its opposite, takes a pod with %j: %s', (scopeName, spec, takes) => {
    expect(isPodInScope(podWith(spec), { scopeName }, rulesWith())).toBe(takes);
    expect(isPodInScope(podWith(spec), { scopeName: `Not${scopeName}` }, rulesWith())).toBe(!takes);
  });

  it.each([
    [undefined, false],
    [{ podAffinity: required({ namespaces: [] }) }, false],
    [{ podAffinity: required({ namespaces: ['a'] }) }, true],
    [{ podAntiAffinity: preferred({ namespaceSelector: {} }) }, true],
  ])('CrossNamespacePodAffinity takes a pod with %j: %s', (affinity, takes) => {
    expect(
      isPodInScope(podWith({ affinity }), { scopeName: 'CrossNamespacePodAffinity' }, rulesWith()),
    ).toBe(takes);
  });

  it.each([
    ['In', 'gold', true],
    ['In', 'tin', false],
    ['NotIn', 'gold', false],
    ['NotIn', undefined, true],
    ['Exists', 'tin', true],
    ['Exists', undefined, false],
    ['DoesNotExist', undefined, true],
  ])('a class selector %s [gold] takes %s: %s', (operator, name, takes) => {
    const scope = (scopeName: string) => ({ scopeName, operator, values: ['gold'] });
    const pod = podWith({ priorityClassName: name });
    const claim = { spec: { volumeAttributesClassName: name }, status: {} };
    expect(isPodInScope(pod, scope('PriorityClass'), rulesWith())).toBe(takes);
    expect(isClaimInScope(claim, scope('VolumeAttributesClass'), rulesWith())).toBe(takes);
    expect(isPodInScope(pod, scope('VolumeAttributesClass'), rulesWith())).toBe(false);
    expect(isClaimInScope(claim, scope('PriorityClass'), rulesWith())).toBe(false);
  });

  it.each([
    { currentVolumeAttributesClassName: 'gold' },
    { modifyVolumeStatus: { targetVolumeAttributesClassName: 'gold' } },
  ])('a claim is also in the class of its %j', (status) => {
    const scope = { scopeName: 'VolumeAttributesClass', operator: 'In', values: ['gold'] };
    expect(
      isClaimInScope({ spec: { volumeAttributesClassName: 'tin' }, status }, scope, rulesWith()),
    ).toBe(true);
  });
});

it.each([
  ...['secrets', 'configmaps', 'resourcequotas', 'replicationcontrollers'].map((n) => [n, n]),
  ['count/jobs.batch', 'jobs.batch'],
  [GPUS, 'resourceclaims.resource.k8s.io'],
  ['count/pods', undefined],
  ['count/services', undefined],
  ['count/persistentvolumeclaims', undefined],
  ['example.com/count/x', undefined],
])('to count %s, quota follows %s', (name, resource) => {
  expect(furtherResource(name, rulesWith())).toBe(resource);
});

describe('what a quota has used', () => {
  const storage = { resources: { requests: { storage: '1Gi' } }, storageClassName: 'gold' };
  const content = {
    pods: () => [podWith({ activeDeadlineSeconds: 1 }), podWith({ priorityClassName: 'high' })],
    services: () => [{ spec: { type: 'LoadBalancer', ports: [{}, {}] } }],
    claims: () => [sample('a', {}, { spec: storage }), sample('b', {}, { spec: storage })],
    deviceClaims: [{ spec: { devices: { requests: [{ exactly: { deviceClassName: 'gpu' } }] } } }],
    extendedNames: new Map(),
    count: (resource: string) => ({ secrets: 3, 'resourceclaims.resource.k8s.io': 7 })[resource],
  };
  const high = {
    matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }],
  };
  const statusOf = (name: string, spec = {}, before?: string, known = content) =>
    quotaStatus(
      { spec: { hard: { [name]: '9' }, ...spec }, status: { used: before && { [name]: before } } },
      known,
      NOW,
      rulesWith(),
    );

  it.each([
    ['pods', '2', '1'],
    ['cpu', '0', '0'],
    ['services', '1', '0'],
    ['services.nodeports', '2', '0'],
    ['services.loadbalancers', '1', '0'],
    ['persistentvolumeclaims', '2', '0'],
    ['gold.storageclass.storage.k8s.io/requests.storage', '2Gi', '0'],
    ['count/secrets', '3', '0'],
    [GPUS, '1', '0'],
  ])('of %s is %s, and %s in the scope Terminating', (name, all, scoped) => {
    expect(statusOf(name, {}, '8')).toEqual({ hard: { [name]: '9' }, used: { [name]: all } });
    expect(statusOf(name, { scopes: ['Terminating'] }).used).toEqual({ [name]: scoped });
  });

  it.each([
    [{ scopeSelector: high }, '1'],
    [{ scopes: ['PriorityClass'] }, '1'],
    [{ scopeSelector: high, scopes: ['Terminating'] }, '0'],
  ])('counts the pods in all of %j', (spec, pods) => {
    expect(statusOf('pods', spec).used).toEqual({ pods });
  });

  it.each([
    ['stays for a kind that is not known', 'count/widgets.example.com', '4'],
    ['is not made up for one', 'count/widgets.example.com', undefined],
    ['stays for devices that are not known', GPUS, '4'],
    ['keeps its spelling', 'requests.storage', '2147483648'],
  ])('%s', (_, name, before) => {
    const { used } = statusOf(name, {}, before, { ...content, deviceClaims: undefined });
    expect(used).toStrictEqual(before ? { [name]: before } : {});
  });

  it('counts the claims in its scope, beside what else it names', () => {
    const scopeSelector = {
      matchExpressions: [{ scopeName: 'VolumeAttributesClass', operator: 'DoesNotExist' }],
    };
    expect(statusOf('persistentvolumeclaims', { scopeSelector }).used).toEqual({
      persistentvolumeclaims: '2',
    });
    expect(statusOf('', { hard: { pods: '9', services: '9', secrets: '9' } }).used).toEqual({
      pods: '2',
      services: '1',
      secrets: '3',
    });
  });

  it('loses a name that left the spec, and reads nothing for it', () => {
    const quota = { spec: {}, status: { used: { pods: '1' } } };
    expect(quotaStatus(quota, {}, NOW, rulesWith())).toEqual({ hard: {}, used: {} });
  });
});
