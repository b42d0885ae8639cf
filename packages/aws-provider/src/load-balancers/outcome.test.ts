import { InvalidRequestError, RetryLaterError } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import { distinct, errorFor } from './outcome.js';

const [refused, invalid] = [new Error('refused'), new InvalidRequestError('invalid')];
const [soon, later] = [new RetryLaterError('soon', 1), new RetryLaterError('later', 2)];

test.each<[string[], Error[], object]>([
  [['bad'], [], { name: 'InvalidRequestError', message: 'bad' }],
  [['bad'], [invalid], { name: 'InvalidRequestError', message: 'bad; invalid' }],
  [['bad'], [refused, refused], { name: 'CloudError', message: 'bad; refused', cause: refused }],
  [[], [invalid, later, soon], { name: 'RetryLaterError', delayMs: 1 }],
  [[], [soon, refused], { name: 'CloudError', message: 'soon; refused' }],
  ['0123456789'.split(''), [], { message: '0; 1; 2; 3; 4; 5; 6; 7; 8; 9' }],
  ['0123456789ab'.split(''), [], { message: '0; 1; 2; 3; 4; 5; 6; 7; 8; 9; and 2 more' }],
])('the faults %j and the failures %s end as %j', (faults, failures, expected) => {
  expect(errorFor(faults, failures)).toMatchObject(expected);
});

test('nothing wrong is no error, and a warning is given once, those of exposure first', () => {
  expect(errorFor([], [])).toBeUndefined();
  const [a, b] = [
    { reason: 'R', message: 'a' },
    { reason: 'R', message: 'b' },
  ];
  const exposed = ['SchemeNotChanged', 'SourceRangesNotEnforced'].map((reason) => ({
    reason,
    message: reason,
  }));
  expect(distinct([a, ...exposed, b, { ...a }])).toEqual([...exposed, a, b]);
});
