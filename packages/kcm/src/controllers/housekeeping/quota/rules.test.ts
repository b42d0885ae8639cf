import { describe, expect, it } from 'vitest';
import { rulesWith } from '../../../../test/quota-rules.js';
import { ago, NOW, podWith, sample } from '../../../../test/samples.js';
import { claimUsage } from './others.js';
import { podUsage } from './pods.js';
import { isClaimInScope, isPodInScope } from './scopes.js';
import { furtherResource, quotaStatus } from './status.js';

const cpu = (amount: string) => ({ requests: { cpu: amount } });
const box = (name: string, amount: string) => ({ name, resources: cpu(amount) });
const BY_POD = 'QuotaChargesResizeByPod';

describe('the CPU of a pod', () => {
  const containers = [box('a', '1'), box('b', '3')];
  const infeasible = [{ type: 'PodResizePending', reason: 'Infeasible' }];
  const pods = {
    'moves CPU between containers': podWith(
      { containers },
      { containerStatuses: [box('a', '3'), box('b', '1')] },
    ),
    'has more set aside': podWith(
      { containers },
      { containerStatuses: [{ ...box('a', '1'), allocatedResources: { cpu: '5' } }] },
    ),
    'was refused its growth': podWith(
      { containers },
      { containerStatuses: [box('a', '1'), box('b', '1')], conditions: infeasible },
    ),
    'shrinks an init container': podWith(
      { initContainers: [box('a', '1')] },
      { initContainerStatuses: [box('a', '2')] },
    ),
    'has resources of its own': podWith({ containers, resources: cpu('9') }),
  };

  it.each<[keyof typeof pods, string, string]>([
    ['moves CPU between containers', '', '6'],
    ['moves CPU between containers', 'InPlacePodVerticalScaling', '4'],
    ['moves CPU between containers', BY_POD, '4'],
    ['has more set aside', '', '8'],
    ['has more set aside', BY_POD, '8'],
    ['was refused its growth', BY_POD, '2'],
    ['shrinks an init container', '', '1'],
    ['shrinks an init container', 'InPlacePodVerticalScalingInitContainers', '2'],
    ['shrinks an init container', BY_POD, '2'],
    ['has resources of its own', '', '9'],
    ['has resources of its own', 'PodLevelResources', '4'],
  ])('that %s, with "%s" flipped, is %s', (name, gate, amount) => {
    expect(podUsage(pods[name], NOW, rulesWith(gate)).get('cpu')?.toString()).toBe(amount);
  });
});

it.each([
  [{}, '', true],
  [{}, 'PodLevelResources', false],
  [{ requests: {} }, 'PodLevelResourcesFixKubeletQOSClass', false],
  [{ limits: { cpu: '0' } }, 'PodLevelResourcesFixKubeletQOSClass', true],
])('pod-level %j, with "%s" flipped, hides the containers: %s', (resources, gate, hides) => {
  const pod = podWith({ resources, containers: [box('a', '1')] });
  expect(isPodInScope(pod, { scopeName: 'BestEffort' }, rulesWith(gate))).toBe(hides);
});

it("follows the gates of a claim's granted size and attributes class", () => {
  const spec = { resources: { requests: { storage: '1' } }, volumeAttributesClassName: 'gold' };
  const claim = sample('a', {}, { spec, status: { allocatedResources: { storage: '2' } } });
  const rules = rulesWith('RecoverVolumeExpansionFailure', 'VolumeAttributesClass');
  const scope = { scopeName: 'VolumeAttributesClass', operator: 'Exists' };
  expect(claimUsage(claim, rules).get('requests.storage')?.toString()).toBe('1');
  expect(isClaimInScope(claim, scope, rules)).toBe(false);
});

describe('extended resources', () => {
  const [NAMED, IMPLICIT] = [
    'requests.a.io/gpu',
    'requests.deviceclass.resource.kubernetes.io/gpu',
  ];
  const ON = ['QuotaByDeviceClass', 'DRAExtendedResource'];
  const claim = (name: string, count: number, metadata = {}) =>
    sample(name, metadata, {
      spec: { devices: { requests: [{ exactly: { deviceClassName: 'gpu', count } }] } },
    });
  const ofPod = {
    annotations: { 'resource.kubernetes.io/extended-resource-claim': 'true' },
    ownerReferences: [{ kind: 'Pod', uid: 'pod', controller: true }],
  };
  const pod = podWith({ containers: [{ resources: { requests: { 'a.io/gpu': '2' } } }] });
  const used = (names: string[], content: object, gates = ON) =>
    quotaStatus(
      { spec: { hard: Object.fromEntries(names.map((name) => [name, '99'])) }, status: {} },
      {
        pods: () => [pod],
        count: () => undefined,
        deviceClaims: [claim('a', 3)],
        extendedNames: new Map([['gpu', 'a.io/gpu']]),
        namedClaims: new Map(),
        ...content,
      },
      NOW,
      rulesWith(...gates),
    ).used;
  const twins = [
    claim('new', 1, ofPod),
    claim('old', 2, { ...ofPod, creationTimestamp: ago(999) }),
  ];

  it.each([
    ['a claim beside the pod', {}, '5', '3'],
    ["the pod's own claim", { deviceClaims: [claim('a', 2, ofPod)] }, '2', '2'],
    ['more in it than the pod asks for', { deviceClaims: [claim('a', 5, ofPod)] }, '5', '5'],
    ['less in it', { deviceClaims: [claim('a', 1, ofPod)] }, '2', '1'],
    ['its pod gone', { deviceClaims: [claim('a', 2, ofPod)], pods: () => [] }, '2', '2'],
    [
      'an owned claim that is not marked',
      { deviceClaims: [claim('a', 2, { ...ofPod, annotations: {} })] },
      '4',
      '2',
    ],
    ['two, of which the older counts as its own', { deviceClaims: twins }, '3', '3'],
    [
      'two, of which it names one',
      { deviceClaims: twins, namedClaims: new Map([['pod', 'new']]) },
      '4',
      '3',
    ],
    ['no class with an extended resource', { extendedNames: new Map() }, '2', '0'],
    ['claims that are not known', { deviceClaims: undefined }, undefined, undefined],
  ])('with %s', (_, content, named, implicit) => {
    expect(used([NAMED, IMPLICIT], content)).toEqual({ [NAMED]: named, [IMPLICIT]: implicit });
  });

  it.each([
    [[], { [NAMED]: '2' }, undefined],
    [['DRAExtendedResource'], { [NAMED]: '2' }, undefined],
    [['QuotaByDeviceClass'], { [NAMED]: '2', [IMPLICIT]: '0' }, undefined],
    [ON, { [NAMED]: '5', [IMPLICIT]: '3' }, 'resourceclaims.resource.k8s.io'],
  ])('under %j', (gates, amounts, followed) => {
    expect(used([NAMED, IMPLICIT], {}, gates)).toEqual(amounts);
    expect(furtherResource(NAMED, rulesWith(...gates))).toBe(followed);
  });

  it.each(['gpu.deviceclass.resource.k8s.io/devices', 'count/resourceclaims.resource.k8s.io'])(
    'of a class with no name of its own count claims beside %s',
    (name) => expect(used([IMPLICIT, name], { extendedNames: new Map() })[IMPLICIT]).toBe('3'),
  );
});
