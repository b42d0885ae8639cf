import type { CloudChange } from '@outtree/cloud-provider-api';
import { expect, it } from 'vitest';
import { service } from '../../../test/samples.js';
import { causeToHold, heldMessage, isHeldAsItIs, type Scrutiny } from './holds.js';
import { attemptOf, newLedger } from './retry.js';

const add: CloudChange = { action: 'create', resource: 'backends', name: 'lb' };
const remove: CloudChange = { ...add, action: 'delete', before: ['i-1'] };
const UNASKED = 'nothing in Kubernetes asks to delete backends lb (["i-1"])';
const RELEASED = { drift: 'repair', lacksDoubts: true } as const;
const RETRY = {
  drift: 'report',
  retry: attemptOf({ ...newLedger(), proposed: [add] }, true, undefined),
} as const;

const holding = (causes: string[], spec = {}, isApplied?: boolean) => {
  const condition = {
    type: 'LoadBalancerChangeHeld',
    message: heldMessage(service(), causes, isApplied),
  };
  return service({}, spec, { conditions: [condition] });
};

it.each<[string, CloudChange, Scrutiny, string?]>([
  ['a removal that Kubernetes asks for', remove, {}],
  ['a doubted removal in any sync', { ...remove, doubt: 'why' }, {}, 'why'],
  ['an undoubted removal in a check', remove, { drift: 'repair' }],
  [
    'an addition under report',
    add,
    { drift: 'report' },
    '--drift is report, and the repair begins with: create backends lb',
  ],
  ['a change that a retry repeats', add, RETRY],
  [
    'any other in a retry',
    remove,
    RETRY,
    '--drift is report, and the repair begins with: delete backends lb',
  ],
  ["an unsuspecting provider's addition in a check", add, RELEASED],
  ['its removal in a check', remove, RELEASED, UNASKED],
  ['its delete that takes nothing away', { ...remove, removes: false }, RELEASED],
  [
    'its update that does',
    { ...add, action: 'update', removes: true },
    RELEASED,
    'nothing in Kubernetes asks to update backends lb ("all")',
  ],
  ['its removal in another sync', remove, { lacksDoubts: true }],
])('the cause to hold %s', (_, change, scrutiny, cause) => {
  expect(causeToHold(change, service(), scrutiny)).toBe(cause);
});

it('keeps holding just what a check has held, for a provider that states no doubts', () => {
  const cause = (before: string[]) =>
    causeToHold({ ...remove, before }, holding([UNASKED]), { lacksDoubts: true });
  expect([cause(['i-1']), cause(['i-2'])]).toEqual([UNASKED, undefined]);
});

it('knows whether the Service was edited since its change was held', () => {
  expect([holding(['a']), holding(['a'], { ports: [] }), service()].map(isHeldAsItIs)).toEqual([
    true,
    false,
    false,
  ]);
});

it('does not show a Service as applied whose edit is still refused', () => {
  expect(isHeldAsItIs(holding(['a'], {}, false))).toBe(false);
});

it('names each cause once, within the size of a condition', () => {
  expect(heldMessage(service(), [])).toBeUndefined();
  expect(heldMessage(service(), ['a', 'b', 'a'])).toMatch(
    /because a, and b\. .*\(request \w{8}\)$/,
  );
  expect(heldMessage(service(), ['x'.repeat(50_000)])!.length).toBeLessThan(32_768);
});
