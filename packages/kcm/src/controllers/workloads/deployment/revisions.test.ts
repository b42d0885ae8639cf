import { describe, expect, it } from 'vitest';
import { deployment, REVISION, set, template } from '../../../../test/workloads/deployments.js';
import { withAnnotations } from '../../../labels.js';
import {
  currentAnnotations,
  lowestRevisionFirst,
  replicasIn,
  sizingAnnotations,
} from './annotations.js';
import { rollBack } from './rollback.js';
import { findCurrent, madeFromMark } from './template.js';

const revision = (number: number | bigint | string, annotations = {}, podSpec = {}) =>
  set(`r${number}`, 0, 0, { annotations: { [REVISION]: `${number}`, ...annotations }, podSpec });

describe('the current ReplicaSet', () => {
  it.each([
    [{ overhead: { cpu: '1' } }, { overhead: { cpu: '1000m' } }, true],
    [
      { volumes: [{ emptyDir: { sizeLimit: '1Ki' } }] },
      { volumes: [{ emptyDir: { sizeLimit: '1024' } }] },
      true,
    ],
    [{ nodeSelector: { sizeLimit: '1Ki' } }, { nodeSelector: { sizeLimit: '1024' } }, false],
    [{ overhead: { cpu: '1' } }, { overhead: { cpu: '2' } }, false],
    [
      { limits: { cpu: '1' }, requests: { cpu: '1' } },
      { limits: { cpu: '1000m' }, requests: { cpu: '1000m' } },
      true,
    ],
    [{ resourceFieldRef: { divisor: '1k' } }, { resourceFieldRef: { divisor: '1000' } }, true],
    [{ args: ['a'] }, { args: ['a', 'b'] }, false],
    [{ args: ['a', 'b'] }, { args: ['a', 'c'] }, false],
    [{ a: 1, b: 1 }, { a: 1, b: 2 }, false],
    [{ a: {} }, { b: {} }, false],
    [{ affinity: {} }, {}, false],
    [{}, { affinity: {} }, false],
  ])('of %j is one with %j: %s', (wanted, podSpec, matches) => {
    const found = findCurrent(deployment({ template: template(wanted) }), [
      set('a', 1, 1, { podSpec }),
    ]);
    expect(found !== undefined).toBe(matches);
  });

  it.each([
    [{ app: 'web', 'pod-template-hash': 'abc' }, true],
    [{ app: 'web', tier: 'front' }, false],
  ])('may have the labels %j: %s', (labels, matches) => {
    const labelled = { ...set('a', 1), spec: { template: { metadata: { labels }, spec: {} } } };
    expect(findCurrent(deployment(), [labelled]) !== undefined).toBe(matches);
  });

  it('may be one that a webhook altered, but not one that its mark spread to', () => {
    const annotations = { 'outtree.io/made-from': madeFromMark(deployment(), set('a', 1)) };
    const [a, b] = ['a', 'b'].map((name) =>
      set(name, 1, 1, { annotations, podSpec: { added: 1 } }),
    );
    expect(findCurrent(deployment(), [a])).toBe(a);
    expect(findCurrent(deployment(), [b])).toBeUndefined();
    expect(findCurrent(deployment({ template: template({ other: 1 }) }), [a])).toBeUndefined();
  });

  it('is the oldest of several', () => {
    expect(
      findCurrent(deployment(), [set('a', 1), set('b', 0, 0, { age: 99 })])?.metadata.name,
    ).toBe('b');
  });
});

describe('the annotations of the current set', () => {
  const HISTORY = 'deployment.kubernetes.io/revision-history';

  it.each([
    ['begin at revision 1', undefined, [], { [REVISION]: '1' }],
    ['follow the highest revision', undefined, [revision(10), revision(9)], { [REVISION]: '11' }],
    [
      'count exactly beyond 2^53',
      undefined,
      [revision(3546343826724305832n), revision(3546343826724305831n)],
      { [REVISION]: '3546343826724305833' },
    ],
    [
      'ignore a revision beyond int64',
      undefined,
      [revision(2n ** 63n), revision(2)],
      { [REVISION]: '3' },
    ],
    ['keep a revision that is the highest', revision(3), [revision(2)], { [REVISION]: '3' }],
    ['leave a revision that cannot be read', revision('x'), [revision(2)], { [REVISION]: 'x' }],
    ['fill in an empty one', revision(''), [revision(2)], { [REVISION]: '3' }],
    ['record a rollback', revision(1), [revision(2)], { [REVISION]: '3', [HISTORY]: '1' }],
    [
      'record a second',
      revision(3, { [HISTORY]: '1' }),
      [revision(4)],
      { [REVISION]: '5', [HISTORY]: '1,3' },
    ],
  ])('%s', (_, current, old, annotations) => {
    expect(currentAnnotations(deployment(), current, old)).toEqual(annotations);
  });

  it("take the Deployment's, but not its last applied configuration", () => {
    const annotations = { a: 'new', 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
    const current = revision(1, { a: 'old', b: 'own' });
    expect(currentAnnotations(deployment({}, {}, { annotations }), current, [])).toEqual({
      [REVISION]: '1',
      a: 'new',
      b: 'own',
    });
  });

  it('record the size that it was made for', () => {
    expect(withAnnotations(revision(1), sizingAnnotations(deployment()))).toEqual(
      revision(1, {
        'deployment.kubernetes.io/desired-replicas': '3',
        'deployment.kubernetes.io/max-replicas': '4',
      }),
    );
  });

  it.each([
    ['012', 12],
    ['+12', undefined],
    ['-1', undefined],
    ['2147483648', undefined],
    ['1x', undefined],
    ['x1', undefined],
    ['', undefined],
  ])('read %j as %s', (n, number) => {
    expect(replicasIn({ metadata: { annotations: { n } } }, 'n')).toBe(number);
  });

  it('keeps the newest entries of a long list of rollbacks', () => {
    const key = 'deployment.kubernetes.io/revision-history';
    const current = set('new', 3, 3, {
      annotations: { [REVISION]: '7', [key]: `1${',5'.repeat(999)}` },
    });
    const annotations = currentAnnotations(deployment(), current, [
      set('old', 0, 0, { annotations: { [REVISION]: '8' } }),
    ]);
    expect(annotations).toEqual({ [REVISION]: '9', [key]: `${'5,'.repeat(999)}7` });
  });
});

it.each([
  [0, 'normal', 'DeploymentRollback', 2],
  [1, 'normal', 'DeploymentRollback', 1],
  [3, 'warning', 'DeploymentRollbackTemplateUnchanged', 3],
  [9, 'warning', 'DeploymentRollbackRevisionNotFound', 3],
])('a rollback from revision 3 to %i is a %s %s', (requested, type, reason, restored) => {
  const sets = [1, 3, 2].map((n) => revision(n, { cause: `${n}` }, { version: n }));
  const at = (n: number, request = {}) =>
    deployment(
      { template: template({ version: n }) },
      {},
      { annotations: { [REVISION]: '3', cause: `${n}`, ...request } },
    );
  const result = rollBack(at(3, { 'deprecated.deployment.rollback.to': `${requested}` }), sets);
  expect(result).toMatchObject({ type, reason });
  expect(result.deployment).toEqual(at(restored));
});

const HUGE = 3546343826724305832n;

it.each([
  [0n, [HUGE, HUGE + 2n, HUGE + 1n], `revision ${HUGE + 1n}`],
  [HUGE + 2n, [HUGE, HUGE + 2n, HUGE + 1n], `revision ${HUGE + 2n}`],
  [HUGE + 3n, [HUGE, HUGE + 2n], 'no such revision'],
  [0n, [5, -1, 0, 'x'], 'no such revision'],
])('a rollback to %s among %s finds %s', (requested, revisions, found) => {
  const annotations = { 'deprecated.deployment.rollback.to': `${requested}` };
  const sets = revisions.map((n) => revision(n, {}, { version: `${n}` }));
  expect(rollBack(deployment({}, {}, { annotations }), sets).message).toContain(found);
});

it.each([
  ['the lower of two huge revisions, although it is newer', HUGE, HUGE + 1n, 1],
  ['the older of two with one revision', 4, 4, 99],
  ['the older, if a revision cannot be read', 4, 'x', 99],
])('history is cut from %s', (_, firstRevision, secondRevision, age) => {
  const first = set('b', 0, 0, { age, annotations: { [REVISION]: `${firstRevision}` } });
  const second = set('a', 0, 0, { age: 50, annotations: { [REVISION]: `${secondRevision}` } });
  expect(lowestRevisionFirst(first, second)).toBeLessThan(0);
  expect(lowestRevisionFirst(second, first)).toBeGreaterThan(0);
});
