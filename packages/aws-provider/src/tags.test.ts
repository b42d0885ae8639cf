import { CloudConfigError } from '@outtree/cloud-provider-api';
import { describe, expect, it } from 'vitest';
import { cluster, tagsOf } from '../test/samples.js';
import { ClusterTags, fromAwsTags, isAnotherControllers, SERVICE_TAG, toAwsTags } from './tags.js';

type Pairs = Record<string, string>;

const DEMO = 'kubernetes.io/cluster/demo';
const OTHER = 'kubernetes.io/cluster/other';

it.each<[string, Pairs, boolean, boolean]>([
  ['owned', { [DEMO]: 'owned' }, true, true],
  ['shared', { [DEMO]: 'shared' }, true, false],
  ['with an empty value', { [DEMO]: '' }, true, false],
  ['the legacy way', { KubernetesCluster: 'demo' }, true, true],
  ['shared, and the legacy way', { [DEMO]: 'shared', KubernetesCluster: 'demo' }, true, false],
  ['for another cluster', { [OTHER]: 'owned', KubernetesCluster: 'other' }, false, false],
  ['with nothing', {}, false, false],
])('whether the cluster includes and owns a resource tagged %s', (_, tags, includes, owns) => {
  expect([cluster.includes(tagsOf(tags)), cluster.owns(tagsOf(tags))]).toEqual([includes, owns]);
});

it("marks what it creates with upstream's tags", () => {
  expect(new ClusterTags('demo').owned).toEqual(tagsOf({ [DEMO]: 'owned' }));
  expect(SERVICE_TAG).toBe('kubernetes.io/service-name');
});

describe("the cluster of the program's own instance", () => {
  const legacy = { KubernetesCluster: 'demo' };

  it.each<[string, Pairs, Pairs]>([
    ['the cluster tag', { Name: 'x', [DEMO]: 'shared' }, {}],
    ['the legacy tag', legacy, legacy],
    ['both', { [DEMO]: 'owned', ...legacy }, legacy],
  ])('is found from %s', (_, tags, alsoWritten) => {
    const { id, owned } = ClusterTags.ofInstance('i-1', tagsOf(tags));
    expect([id, owned]).toEqual(['demo', tagsOf({ [DEMO]: 'owned', ...alsoWritten })]);
  });

  it.each<[string, Pairs, string]>([
    ['no tag', { Name: 'x' }, 'no cluster ID'],
    ['a tag with no ID', { 'kubernetes.io/cluster/': 'owned' }, 'no cluster ID'],
    ['two cluster tags', { [DEMO]: 'owned', [OTHER]: 'owned' }, 'clusters demo, other'],
    ['a legacy tag that differs', { [OTHER]: 'owned', ...legacy }, 'clusters other, demo'],
  ])('is not guessed from %s', (_, tags, cause) => {
    const find = () => ClusterTags.ofInstance('i-1', tagsOf(tags));
    expect(find).toThrow(CloudConfigError);
    expect(find).toThrow(cause);
  });
});

it.each([
  ['elbv2.k8s.aws/cluster', true],
  ['service.k8s.aws/stack', true],
  ['ingress.k8s.aws/resource', true],
  ['gateway.k8s.aws.nlb/stack', true],
  ['my-service.k8s.aws/stack', false],
  ['topology.k8s.aws/zone-id', false],
])("whether the tag %s marks the AWS Load Balancer Controller's resource", (key, marks) => {
  expect(isAnotherControllers(tagsOf({ [DEMO]: 'owned', [key]: 'x' }))).toBe(marks);
});

it("reads and writes AWS's lists of tags", () => {
  expect(fromAwsTags()).toEqual(tagsOf());
  expect(toAwsTags(fromAwsTags([{ Key: '__proto__', Value: 'a' }, { Key: 'b' }, {}]))).toEqual([
    { Key: '__proto__', Value: 'a' },
    { Key: 'b', Value: '' },
    { Key: '', Value: '' },
  ]);
});
