import { expect, it } from 'vitest';
import { matchedKinds } from './matched-kinds.js';

const kind = (group: string, version: string, name: string) => ({
  group,
  apiVersion: group ? `${group}/${version}` : version,
  kind: name,
  plural: `${name.toLowerCase()}s`,
});
const MANY = 'a b c d e f g h i j k'.split(' ');
const served = [
  kind('batch', 'v1', 'Job'),
  kind('apps', 'v2', 'Deployment'),
  kind('apps', 'v1', 'Deployment'),
  kind('', 'v1', 'Pod'),
  ...MANY.toReversed().map((name) => kind('many', 'v1', name)),
];
const many = (count: number) => `many v1 ${MANY.slice(0, count).join()}`;
const firstOfMany = (count: number) => MANY.slice(0, count).map((name) => `many/v1 ${name}`);

it.each([
  // Each rule is its groups, versions and resources.
  ['a resource', ['apps v1 deployments'], ['apps/v1 Deployment']],
  ['a kind in any case', ['apps v1 DEPLOYMENT'], ['apps/v1 Deployment']],
  ['none in another group', ['batch v1 deployments'], []],
  ['any group for the empty one', [' v1 jobs,pods'], ['v1 Pod', 'batch/v1 Job']],
  [
    'each once, in order',
    ['batch v1 jobs', 'apps v2,v1 deployments', 'batch v1 jobs'],
    ['apps/v1 Deployment', 'apps/v2 Deployment', 'batch/v1 Job'],
  ],
  [
    'none beside a wildcard group or version',
    ['apps,* v1 deployments', 'apps v1,* deployments'],
    [],
  ],
  ['none for a wildcard or a subresource', ['apps v1 *,deployments/scale'], []],
  ['the first ten of a rule', [many(11)], firstOfMany(10)],
  ['no further rule after ten', [many(10), ' v1 pods'], firstOfMany(10)],
  ['a further rule after nine', [many(9), ' v1 pods'], ['v1 Pod', ...firstOfMany(9)]],
])('a policy is checked against %s', (_, texts, expected) => {
  const rules = texts.map((text) => {
    const [apiGroups, apiVersions, resources] = text.split(' ').map((part) => part.split(','));
    return { apiGroups, apiVersions, resources };
  });
  expect(matchedKinds(rules, served).map((each) => `${each.apiVersion} ${each.kind}`)).toEqual(
    expected,
  );
});
