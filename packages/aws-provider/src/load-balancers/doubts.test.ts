import { expect, it } from 'vitest';
import { backend, classic, cluster, network, tagsOf } from '../../test/samples.js';
import type { Instance } from '../instances/instance.js';
import {
  type Aspect,
  doubtBackends,
  doubtGroups,
  doubtReplacement,
  doubtSubnets,
  editedAspects,
  type Intent,
  isStranger,
} from './doubts.js';
import type { Model } from './model/model.js';

const SETTLED: Intent = { edited: new Set(), isFirst: false, held: '' };
const STARTED = { ...SETTLED, isFirst: true };
const HELD_BEFORE = { ...STARTED, held: 'Held, because of x-1.' };
const edited = (...aspects: Aspect[]): Intent => ({ ...SETTLED, edited: new Set(aspects) });

it.each<[string, Model, Model, Aspect[]]>([
  ['a port', classic(), classic({}, { ports: [{ port: 1, nodePort: 30001 }] }), []],
  ['the subnets', classic({ subnets: 'a,b' }), classic({ subnets: 'a' }), ['subnets']],
  ['their order', classic({ subnets: 'a,b' }), classic({ subnets: 'b,a' }), []],
  [
    'the groups',
    network(),
    network({ 'security-groups': 'sg-1' }, {}, 'NLBSecurityGroupMode=Managed'),
    ['groups'],
  ],
  ['the families', network({}, { ipFamilies: ['IPv6'] }), network(), ['families']],
  ['nothing but the word ipv4', network(), network({ 'ip-address-type': 'ipv4' }), []],
  ['the extra groups', classic({ 'extra-security-groups': 'sg-1' }), classic(), ['groups']],
  ['the scheme', classic(), classic({ internal: 'true' }), ['replacement']],
  ['the leave to replace', classic(), classic({ 'allow-replacement': 'true' }), ['replacement']],
  ['an address', network(), network({ 'eip-allocations': 'eipalloc-1' }), ['replacement']],
  ['the type', classic(), network(), ['groups', 'replacement']],
])('what an edit of %s asks for', (_, before, after, aspects) => {
  expect(editedAspects(before, after)).toEqual(aspects);
});

const DOUBTS = {
  subnets: (intent: Intent) => doubtSubnets(['x-1'], classic({ subnets: 'a' }), intent),
  groups: (intent: Intent) => doubtGroups(['x-1'], intent),
  replacement: (intent: Intent) => doubtReplacement('x-1', intent),
};
const ASPECTS = Object.keys(DOUBTS) as (keyof typeof DOUBTS)[];

it.each(ASPECTS)('doubts a removal by %s unless an edit, seen or unseen, explains it', (aspect) => {
  const others = edited(...ASPECTS.filter((each) => each !== aspect));
  for (const intent of [SETTLED, others, HELD_BEFORE])
    expect(DOUBTS[aspect](intent)).toContain('x-1');
  for (const intent of [edited(aspect), STARTED]) expect(DOUBTS[aspect](intent)).toBeUndefined();
});

it('doubts what discovery drops, even at a start, unless the annotation has just gone', () => {
  expect(doubtSubnets(['x-1', 'x-2'], classic(), STARTED)).toContain('x-1, x-2');
  expect(doubtSubnets(['x-1'], classic(), edited('subnets'))).toBeUndefined();
  expect(doubtSubnets([], classic(), SETTLED)).toBeUndefined();
});

it('lets a subnet without a route go at any edit or a start, unless it was held before that start', () => {
  const doubt = (intent: Intent) => doubtSubnets(['x-1'], classic(), intent, ['x-1']);
  for (const intent of [SETTLED, HELD_BEFORE]) expect(doubt(intent)).toContain('x-1');
  for (const intent of [edited('anything'), STARTED]) expect(doubt(intent)).toBeUndefined();
  expect(doubtSubnets(['x-1'], classic(), edited('anything'), ['x-2'])).toContain('x-1');
});

it('names all that is in doubt, in one order', () => {
  expect(doubtGroups(['x-1', 'x-2'], SETTLED)).toContain('x-1, x-2');
  expect(doubtBackends(['x-2', 'x-1'])).toContain('x-1, x-2');
});

it.each<[string, Partial<Instance>, Intent, boolean]>([
  ['appears while we watch', {}, SETTLED, true],
  ['is stopped', { state: 'stopped' }, SETTLED, true],
  ['is shutting down', { state: 'shutting-down' }, SETTLED, false],
  ['is terminated', { state: 'terminated' }, SETTLED, false],
  ['may have been a Node before the start', {}, STARTED, false],
  ['is there at the start without the cluster tag', { tags: tagsOf() }, STARTED, true],
  ['was held before the start', {}, HELD_BEFORE, true],
])('whether a backend without a Node is a stranger if it %s', (_, traits, intent, expected) => {
  const { instance } = backend('', { id: 'x-1', state: 'running', tags: cluster.owned, ...traits });
  expect(isStranger(instance, cluster, intent)).toBe(expected);
});
