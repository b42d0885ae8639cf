import { expect, test } from 'vitest';
import { ClusterTags } from '../tags.js';
import { type Evidence, judgeClusterId } from './cluster-evidence.js';

const of = (...ids: string[]) => new Map(ids.map((id) => [`kubernetes.io/cluster/${id}`, 'owned']));
const legacy = (id: string) => new Map([['KubernetesCluster', id]]);
const [ours, other, none] = [of('prod'), of('test'), of()];
const judge = (evidence: Evidence) => judgeClusterId(new ClusterTags('prod'), evidence);

test.each<[string, Evidence, string]>([
  ['no Nodes', { instances: [] }, 'unchecked'],
  ["no Nodes, in another cluster's subnets", { instances: [], subnets: [other] }, 'unchecked'],
  ['one instance of ours', { instances: [other, none, ours] }, 'ok'],
  ['an instance of two clusters', { instances: [of('test', 'prod')] }, 'ok'],
  ['our old tag', { instances: [legacy('prod')] }, 'ok'],
  ['an empty old tag', { instances: [legacy('')] }, 'unchecked'],
  ["another's old tag", { instances: [legacy('test')] }, 'error'],
  ['another letter case', { instances: [of('Prod')] }, 'error'],
  ["another's instances", { instances: [none, other], groups: [none], subnets: [ours] }, 'error'],
  ["another's instances in our group", { instances: [other], groups: [ours, of('dev')] }, 'ok'],
  ["another's instances in groups of both", { instances: [other], groups: [ours, other] }, 'error'],
  ['no tags at all', { instances: [none], groups: [none], subnets: [none] }, 'unchecked'],
  ['bare instances in our group', { instances: [none], groups: [other, ours] }, 'ok'],
  ["bare instances in another's group", { instances: [none], groups: [none, other] }, 'error'],
  [
    'a borrowed group in our subnets',
    { instances: [none], groups: [other], subnets: [none, ours] },
    'unchecked',
  ],
])('the cluster ID with %s', (_, evidence, status) => {
  expect(judge(evidence).status).toBe(status);
});

test('a contradiction names each other cluster once', () => {
  expect(judge({ instances: [other, legacy('dev'), other] }).message).toMatch(
    /cluster\/prod, and the instances are tagged for dev, test$/,
  );
});
