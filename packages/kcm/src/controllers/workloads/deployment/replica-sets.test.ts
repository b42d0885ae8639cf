import { describe, expect, it } from 'vitest';
import { deployment, REVISION, set, template } from '../../../../test/workloads/deployments.js';
import { collides, draftReplicaSet, wantedSet } from './replica-sets.js';

const SIZING = {
  'deployment.kubernetes.io/desired-replicas': '3',
  'deployment.kubernetes.io/max-replicas': '4',
};
const selector = { matchLabels: { app: 'web' }, matchExpressions: [] };
const metadata = { namespace: 'ns', uid: 'web', annotations: { cause: 'release' } };
const web = deployment({ minReadySeconds: 5, selector }, {}, metadata);
const revision = (number: number) =>
  set(`r${number}`, 2, 2, { annotations: { [REVISION]: `${number}` } });

describe('a new ReplicaSet', () => {
  const nameFor = (owner: object) =>
    draftReplicaSet({ deployment: owner, old: [] }, 1).metadata.name;

  it('has its hash in its name, labels, selector and template', () => {
    const labels = { app: 'web', 'pod-template-hash': nameFor(web).replace('web-', '') };
    expect(draftReplicaSet({ deployment: web, old: [revision(4)] }, 2)).toMatchObject({
      metadata: {
        namespace: 'ns',
        labels,
        annotations: { cause: 'release', [REVISION]: '5', ...SIZING },
        ownerReferences: [{ uid: 'web', controller: true }],
      },
      spec: {
        replicas: 2,
        minReadySeconds: 5,
        selector: { ...selector, matchLabels: labels },
        template: { metadata: { labels }, spec: {} },
      },
    });
  });

  it.each([
    ['size', deployment({ replicas: 9 }), true],
    ['template', deployment({ template: {} }), false],
    ['count of collisions', deployment({}, { collisionCount: 1 }), false],
  ])('keeps or changes its name with another %s', (_, changed, keeps) => {
    expect(nameFor(changed) === nameFor(deployment())).toBe(keeps);
  });

  it('gets a valid name under the longest Deployment name', () => {
    const named = deployment({}, {}, { name: 'a'.repeat(253) });
    expect(nameFor(named)).toMatch(/^(?=.{253}$)a+-[4-9bcdf]+$/);
  });

  it.each([
    ['its own owner and template', 'web', {}, false],
    ['another template', 'web', { hostname: 'a' }, true],
    ['another owner', 'other', {}, true],
    ['no owner', undefined, {}, true],
  ])('meets a namesake with %s', (_, uid, podSpec, collision) => {
    const ownerReferences = uid && [{ uid, controller: true }];
    expect(collides(web, set('a', 1, 1, { podSpec, metadata: { ownerReferences } }))).toBe(
      collision,
    );
  });
});

it.each([
  ['old', undefined, { replicas: 2 }, { [REVISION]: '2' }],
  ['old', 0, { replicas: 0 }, { [REVISION]: '2', ...SIZING }],
  [
    'current',
    undefined,
    { replicas: 2, minReadySeconds: 5 },
    { [REVISION]: '3', cause: 'release' },
  ],
  [
    'current',
    3,
    { replicas: 3, minReadySeconds: 5 },
    { [REVISION]: '3', cause: 'release', ...SIZING },
  ],
])('the %s set, with the new size %s', (which: 'old' | 'current', replicas, spec, annotations) => {
  const sets = { current: revision(3), old: revision(2) };
  const family = { deployment: web, current: sets.current, old: [sets.old] };
  expect(wantedSet(family, sets[which], replicas)).toEqual({
    ...sets[which],
    metadata: { ...sets[which].metadata, annotations },
    spec: { ...spec, template: template() },
  });
});
