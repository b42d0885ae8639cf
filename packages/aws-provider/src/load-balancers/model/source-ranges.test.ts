import { InvalidRequestError } from '@outtree/cloud-provider-api';
import { expect, it } from 'vitest';
import { service } from '../../../test/samples.js';
import { sourceRanges } from './source-ranges.js';

const ANNOTATION = 'service.beta.kubernetes.io/load-balancer-source-ranges';

const rangesOf = (inSpec?: string[], annotated?: string) =>
  sourceRanges({
    metadata: {
      ...service().metadata,
      annotations: annotated === undefined ? undefined : { [ANNOTATION]: annotated },
    },
    spec: inSpec && { loadBalancerSourceRanges: inSpec },
  });

it.each([
  ['names none', undefined, undefined, []],
  ['has both', ['10.0.0.0/8'], '192.0.2.0/24', ['10.0.0.0/8']],
  ['has only the annotation', [], '192.0.2.0/24, ::/0,', ['192.0.2.0/24', '::/0']],
  ['sets host bits', ['10.1.2.3/16'], undefined, ['10.1.0.0/16']],
  ['spells one range in two ways', [' 10.0.0.0/8 ', '10.1.0.0/08'], undefined, ['10.0.0.0/8']],
  ['writes IPv6 at length', ['2001:DB8:0:0::1/64'], undefined, ['2001:db8::/64']],
])('the source ranges of a Service that %s', (_, inSpec, annotated, ranges) => {
  expect(rangesOf(inSpec, annotated)).toEqual(ranges);
});

it.each(['10.0.0.1', '10.0.0.0/33', '010.0.0.0/8', '10/8', '10.0.0.0/8/8', 'anywhere'])(
  'refuses %s, and says where it stands',
  (range) => {
    expect(() => rangesOf([range])).toThrow(InvalidRequestError);
    expect(() => rangesOf([range])).toThrow(`spec.loadBalancerSourceRanges has "${range}"`);
    expect(() => rangesOf([], range)).toThrow(`annotation ${ANNOTATION} has "${range}"`);
  },
);
