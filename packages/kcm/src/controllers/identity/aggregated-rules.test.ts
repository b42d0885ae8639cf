import { expect, it } from 'vitest';
import { sample } from '../../../test/samples.js';
import { aggregatedRules, selects } from './aggregated-rules.js';

const rulesFor = (verbs: string[]) => verbs.map((verb) => ({ verbs: [verb] }));
const role = (name: string, to: string, verbs?: string[]) =>
  sample(name, { labels: { to } }, { rules: verbs && rulesFor(verbs) });
const roles = [
  role('b', 'view', ['list', 'get']),
  role('a', 'view', ['get']),
  role('empty', 'view'),
  role('c', 'edit', ['patch']),
  role('self', 'edit', ['stale']),
];

it.each([
  ['by name, each once', ['view'], ['get', 'list'], true],
  ['by selector first', ['edit', 'view'], ['patch', 'get', 'list'], true],
  ['but never its own', ['edit'], ['patch'], false],
  ['of no role without a selector', undefined, [], false],
])('an aggregate takes rules %s', (_, targets, verbs, selectsView) => {
  const clusterRoleSelectors = targets?.map((to) => ({ matchLabels: { to } }));
  const aggregate = sample('self', {}, { aggregationRule: targets && { clusterRoleSelectors } });
  expect(aggregatedRules(aggregate, roles)).toEqual(rulesFor(verbs));
  expect(selects(aggregate, roles[0])).toBe(selectsView);
});
