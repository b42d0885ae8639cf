import { controlledBy } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { sample } from '../../../../test/samples.js';
import { service } from '../../../../test/services.js';
import { isMirrored, planMirror } from './mirror-plan.js';

const skip = (value: string) => ({ labels: { 'endpointslice.kubernetes.io/skip-mirror': value } });
const leader = { annotations: { 'control-plane.alpha.kubernetes.io/leader': '' } };

it.each([
  ['a Service without a selector', {}, service(), true],
  ['a Service with a selector', {}, service({ selector: { app: 'web' } }), false],
  ['no Service', {}, undefined, false],
  ['the label that skips it', skip('true'), service(), false],
  ['another value in that label', skip('True'), service(), true],
  ['the annotation of a leader', leader, service(), false],
])('whether an Endpoints object with %s is mirrored', (_, metadata, itsService, mirrored) => {
  expect(isMirrored(sample('web', metadata), itsService)).toBe(mirrored);
});

it.each([
  ['the right metadata', {}, []],
  ['other labels', { labels: {} }, ['update']],
  ['other annotations', { annotations: { note: 'old' } }, ['update']],
  ['an earlier owner', { ownerReferences: [{ uid: 'x', controller: true }] }, ['create', 'remove']],
])('the writes for a slice with %s', (_, metadata, writes) => {
  const [labels, annotations] = [{ app: 'web' }, { note: 'new' }];
  const owner = sample('web', {
    annotations: {
      ...annotations,
      'endpoints.kubernetes.io/last-change-trigger-time': 'now',
      'kubectl.kubernetes.io/last-applied-configuration': '{}',
    },
  });
  const group = { addressType: 'IPv4', ports: [], endpoints: [{ addresses: ['10.0.0.1'] }] };
  const right = { labels, annotations, ownerReferences: [controlledBy(owner)] };
  const slice = sample('web-a', { ...right, ...metadata }, group);
  const result = planMirror(owner, [slice], { groups: [group], labels, capacity: 10 });
  expect(result.annotations).toEqual(annotations);
  const verbs = ['create', 'update', 'remove'] as const;
  expect(verbs.filter((verb) => result.plan[verb].length)).toEqual(writes);
});
