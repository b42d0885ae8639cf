import { describe, expect, it } from 'vitest';
import { DELETING, sample } from '../../../../test/samples.js';
import { draftSlices, refilled, serviceKeyOf, sliceLabels } from './publication.js';

const NAME = 'kubernetes.io/service-name';
const MANAGER = 'endpointslice.kubernetes.io/managed-by';

it.each([
  [{ [NAME]: 'web', [MANAGER]: 'us' }, 'default/web'],
  [{ [NAME]: 'web', [MANAGER]: 'a-mesh' }, undefined],
  [{ [NAME]: 'web' }, undefined],
  [{ [NAME]: '', [MANAGER]: 'us' }, undefined],
  [{ [MANAGER]: 'us' }, undefined],
])('a slice with the labels %j is kept for %s', (labels, key) => {
  expect(serviceKeyOf(sample('web-a', { labels }), 'us')).toBe(key);
});

it.each([
  [undefined, undefined, {}],
  [{ app: 'web', [NAME]: 'other', [MANAGER]: 'other' }, undefined, { app: 'web' }],
  [{ dropped: '' }, { dropped: undefined, added: '' }, { added: '' }],
])("the labels of a slice, from its owner's %j and %j", (labels, further, others) => {
  expect(sliceLabels(sample('web', { labels }), 'us', further)).toEqual({
    ...others,
    [NAME]: 'web',
    [MANAGER]: 'us',
  });
});

describe('a slice that is written', () => {
  const labels = { app: 'web' };
  const annotate = (current?: object) => ({ ...current, time: 'now' });
  const publication = { owner: sample('web'), labels, annotate };
  const named = { name: 'dns', port: 53 };
  const content = { addressType: 'IPv4', endpoints: [{}], ports: [{ port: 80 }, named] };
  const body = { ...content, ports: [{ name: '', port: 80 }, named] };

  it('is named for its owner, if it is new', () => {
    const metadata = {
      namespace: 'default',
      generateName: 'web-',
      ownerReferences: [{ name: 'web', uid: 'web', controller: true, blockOwnerDeletion: true }],
      labels,
      annotations: { time: 'now' },
    };
    expect(draftSlices([content], publication)).toEqual([{ metadata, ...body }]);
  });

  it('is never new for an owner that is being deleted', () => {
    expect(draftSlices([content], { ...publication, owner: sample('web', DELETING) })).toEqual([]);
  });

  it('keeps its identity and unknown fields, if it exists', () => {
    const slice = sample('web-a', { labels: { old: '' }, annotations: { a: 'b' } }, { future: 1 });
    expect(refilled(slice, content, publication)).toEqual(
      sample('web-a', { labels, annotations: { a: 'b', time: 'now' } }, { future: 1, ...body }),
    );
  });
});
