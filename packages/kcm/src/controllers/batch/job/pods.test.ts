import { expect, it } from 'vitest';
import { FAILURES, IGNORED, INDEX, INDEXED, job } from '../../../../test/jobs.js';
import { samplePod } from '../../../../test/samples.js';
import { earlierFailures, indexOf } from './pods.js';

it.each([
  ['+02', 2, 2],
  ['-1', undefined, 0],
  ['2147483647', undefined, 2 ** 31 - 1],
  ['2147483648', undefined, 0],
])('the annotation %s gives the index %s, and %i failures', (text, index, count) => {
  const pod = samplePod('a', { annotations: { [INDEX]: text, [FAILURES]: text, [IGNORED]: text } });
  expect(indexOf(pod, job(INDEXED))).toBe(index);
  expect(earlierFailures(pod)).toEqual({ counted: count, ignored: count });
});
