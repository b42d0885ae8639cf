import { expect, it } from 'vitest';
import { NOW, samplePod } from '../../../../test/samples.js';
import { ref, volume } from '../../../../test/volumes.js';
import { recyclersOf, recyclingStep } from './recycler-decision.js';
import { RECYCLES, releaseOf } from './recycler-pod.js';

const released = volume('a', ref('claim'));
const madeFor = (subject: object) => ({ annotations: { [RECYCLES]: releaseOf(subject) } });
const earlierRelease = madeFor(volume('a', ref('earlier')));
const namesake = madeFor(volume('a', ref('claim'), { uid: 'a-uid-2' }));

it.each([
  // Then the step, and whether the pod goes if the volume is not to be emptied after all.
  ['runs', {}, 'wait', true],
  ['has succeeded', { phase: 'Succeeded' }, 'free', true],
  ['has failed, and is young', { phase: 'Failed', age: 59 }, 'fail', true],
  ['has failed, and is a minute old', { phase: 'Failed', age: 60 }, 'retry', true],
  ['is being deleted', { phase: 'Succeeded', deleting: true }, 'wait', false],
  ['emptied an earlier release', { phase: 'Succeeded', ...earlierRelease }, 'discard', true],
  ['emptied a namesake of the volume', { phase: 'Succeeded', ...namesake }, 'discard', false],
  ['has no mark', { phase: 'Succeeded', annotations: {} }, 'discard', false],
])('a recycler pod that %s', (_, traits, step, cancelled) => {
  const pod = samplePod('recycler-for-a', { ...madeFor(released), ...traits });
  expect(recyclingStep(released, pod, NOW)).toBe(step);
  expect(recyclersOf(released, [pod])).toEqual(cancelled ? [pod] : []);
});
