import type { ReplicaSet } from '@outtree/controller-framework/kinds';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sumOf } from '../../../common/sum.js';
import { ago, namesOf, NOW } from '../../../../test/workloads/samples.js';
import { currentAnnotations, DESIRED_REPLICAS, MAX_REPLICAS, REVISION } from './annotations.js';
import { progressReason } from './conditions.js';
import { limitsOf } from './limits.js';
import { draftReplicaSet } from './replica-sets.js';
import { nextStep } from './rollout.js';
import type { Family } from './scaling.js';
import { deploymentStatus } from './status.js';
import { findCurrent } from './template.js';

const template = (spec = {}) => ({ metadata: { labels: { app: 'web' } }, spec });
const rolling = (maxSurge: unknown, maxUnavailable: unknown) => ({
  rollingUpdate: { maxSurge, maxUnavailable },
});

function deployment(spec = {}, status = {}) {
  return {
    metadata: { name: 'web', generation: 1 },
    spec: {
      replicas: 3,
      selector: {},
      template: template(),
      strategy: rolling(1, 0),
      progressDeadlineSeconds: 600,
      ...spec,
    },
    status: { observedGeneration: 1, ...status },
  };
}

function set(
  name: string,
  replicas: number,
  available = replicas,
  { age = 10, annotations = {}, podSpec = {} } = {},
) {
  return {
    metadata: { name, generation: 1, creationTimestamp: ago(age), annotations },
    spec: { replicas, template: template(podSpec) },
    status: { observedGeneration: 1, replicas, availableReplicas: available },
  };
}

function sizesAfter(family: Family) {
  const { sizes = new Map<ReplicaSet, number>() } = nextStep(family, () => false);
  return Object.fromEntries([...sizes].map(([{ metadata }, size]) => [metadata.name, size]));
}

describe('a rolling update', () => {
  it('ends, and keeps within both limits however slowly pods start', () => {
    const limit = fc.oneof(
      fc.nat(4),
      fc.nat(100).map((percent) => `${percent}%`),
    );
    const starts = fc.infiniteStream(fc.nat(2));
    const property = fc.property(
      fc.nat(20),
      limit,
      limit,
      starts,
      (replicas, surge, unavailable, start) => {
        const wanted = deployment({ replicas, strategy: rolling(surge, unavailable) });
        const { maxTotal, minAvailable } = limitsOf(wanted);
        let sets = [set('new', 0), set('old', replicas)];
        for (let pass = 0; pass < 200; pass++) {
          const sizes = sizesAfter({ deployment: wanted, current: sets[0], old: sets.slice(1) });
          sets = sets.map(({ metadata: { name }, spec, status }) => {
            const size = sizes[name] ?? spec.replicas;
            const started = pass < 100 ? Number(start.next().value) : 1;
            return set(name, size, Math.min(size, status.availableReplicas + started));
          });
          expect(sumOf(sets, ({ spec }) => spec.replicas)).toBeLessThanOrEqual(maxTotal);
          expect(sumOf(sets, ({ status }) => status.availableReplicas)).toBeGreaterThanOrEqual(
            minAvailable,
          );
        }
        expect(sets.map(({ spec }) => spec.replicas)).toEqual([replicas, 0]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('takes unavailable old pods before available ones', () => {
    const old = [set('older', 3, 3, { age: 20 }), set('broken', 1, 0)];
    expect(sizesAfter({ deployment: deployment(), current: set('new', 0), old })).toEqual({
      broken: 0,
    });
  });

  it('does not count on pods that an earlier scale-down is about to take', () => {
    expect(
      sizesAfter({ deployment: deployment(), current: set('new', 2, 1), old: [set('old', 2, 3)] }),
    ).toEqual({});
  });
});

describe('Recreate', () => {
  const family = {
    deployment: deployment({ strategy: { type: 'Recreate' } }),
    old: [set('old', 0)],
  };

  it('starts the new pods only when no old one is left, or could still be made', () => {
    expect(nextStep(family, () => false).create).toBe(3);
    expect(nextStep(family, () => true).create).toBeUndefined();
    const unseen = { ...family.old[0], status: { replicas: 0, observedGeneration: 0 } };
    expect(nextStep({ ...family, old: [unseen] }, () => false).create).toBeUndefined();
  });
});

describe('scaling during a rollout', () => {
  const annotations = { [DESIRED_REPLICAS]: '10', [MAX_REPLICAS]: '13' };

  it.each([
    [15, { old: 11, new: 7 }],
    [4, { old: 4, new: 3 }],
    [0, { old: 0, new: 0 }],
  ])('to %i keeps the proportions', (replicas, sizes) => {
    const [current, old] = [set('new', 5, 0, { annotations }), set('old', 8, 8, { annotations })];
    expect(
      sizesAfter({
        deployment: deployment({ replicas, strategy: rolling(3, 2) }),
        current,
        old: [old],
      }),
    ).toEqual(sizes);
  });
});

describe('history', () => {
  it('loses its lowest revisions, but none that has pods', () => {
    const old = [3, 1, 2, 10].map((revision) =>
      set(`r${revision}`, 0, 0, { annotations: { [REVISION]: `${revision}` } }),
    );
    old[1].status.replicas = 1;
    const paused = deployment({ paused: true, revisionHistoryLimit: 1 });
    expect(
      namesOf(nextStep({ deployment: paused, current: set('new', 3), old }, () => false).prune),
    ).toEqual(['r2', 'r3']);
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

describe('the current ReplicaSet', () => {
  it.each([
    [{ overhead: { cpu: '1' } }, { overhead: { cpu: '1000m' } }, true],
    [
      { volumes: [{ emptyDir: { sizeLimit: '1Ki' } }] },
      { volumes: [{ emptyDir: { sizeLimit: '1024' } }] },
      true,
    ],
    [{ nodeSelector: { sizeLimit: '1Ki' } }, { nodeSelector: { sizeLimit: '1024' } }, false],
    [{ affinity: {} }, {}, false],
    [{}, { affinity: {} }, false],
  ])('of %j is one with %j: %s', (wanted, podSpec, matches) => {
    const found = findCurrent(deployment({ template: template(wanted) }), [
      set('a', 1, 1, { podSpec }),
    ]);
    expect(found !== undefined).toBe(matches);
  });

  it('is the oldest of several', () => {
    expect(
      findCurrent(deployment(), [set('a', 1), set('b', 0, 0, { age: 99 })])?.metadata.name,
    ).toBe('b');
  });

  it('gets a valid name under the longest Deployment name', () => {
    const named = { ...deployment(), metadata: { name: 'a'.repeat(253) } };
    expect(draftReplicaSet({ deployment: named, old: [] }, 1).metadata.name).toMatch(
      /^(?=.{253}$)a+-[4-9bcdf]+$/,
    );
  });
});

describe('Progressing', () => {
  it.each([
    ['ReplicaSetUpdated', 500, { replicas: 3, updatedReplicas: 3 }, 'ReplicaSetUpdated'],
    ['ReplicaSetUpdated', 601, { replicas: 3, updatedReplicas: 3 }, 'ProgressDeadlineExceeded'],
    ['ProgressDeadlineExceeded', 9, { replicas: 2, updatedReplicas: 2 }, 'ReplicaSetUpdated'],
    ['NewReplicaSetCreated', 9, { replicas: 3 }, 'ReplicaSetUpdated'],
    ['NewReplicaSetAvailable', 999, { replicas: 3, updatedReplicas: 3 }, 'NewReplicaSetAvailable'],
    ['NewReplicaSetAvailable', 999, { replicas: 3 }, 'ReplicaSetUpdated'],
    ['ReplicaSetCreateError', 9, { replicas: 3, updatedReplicas: 3 }, 'NewReplicaSetCreated'],
    ['DeploymentPaused', 999, { replicas: 3, updatedReplicas: 3 }, 'DeploymentResumed'],
  ])('%s of %i s ago with %j becomes %s for three unready pods', (reason, age, counts, next) => {
    const conditions = [{ type: 'Progressing', status: 'True', reason, lastUpdateTime: ago(age) }];
    const family = {
      deployment: deployment({}, { ...counts, conditions }),
      current: set('new', 3, 0),
      old: [],
    };
    expect(progressReason(deploymentStatus(family, { now: NOW, rolling: true }).conditions)).toBe(
      next,
    );
  });

  it('shows a rollout that began while the status could not be written', () => {
    const conditions = [{ type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' }];
    const finished = { replicas: 1, updatedReplicas: 1, availableReplicas: 1, conditions };
    const family = {
      deployment: deployment({ replicas: 1 }, finished),
      current: set('new', 1, 0),
      old: [set('old', 1)],
    };
    const status = deploymentStatus(family, { now: NOW, rolling: true });
    expect(progressReason(status.conditions)).toBe('ReplicaSetUpdated');
  });
});
