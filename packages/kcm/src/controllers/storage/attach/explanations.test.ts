import { expect, it } from 'vitest';
import { CSI, IN_TREE, POLICY, site, type Sketch } from '../../../../test/sites.js';
import { decide } from './decision.js';
import { explain } from './explanations.js';

const told = (...sites: ReturnType<typeof site>[]) =>
  explain(CSI, decide(CSI, sites, POLICY)).map(
    ({ target, reason, message }) => `${target.metadata.name} ${reason}: ${message}`,
  );
const matching = (patterns: RegExp[]) =>
  patterns.map((pattern): unknown => expect.stringMatching(pattern));

const ATTACH_ERROR = { errors: { attachError: { message: 'no room' } } };
const DETACH_ERROR = { errors: { detachError: { message: 'busy' } } };
const asked = { wanted: true, attachment: 'asked' } as const;
const mounted = { attachment: 'attached', mounted: CSI } as const;

it.each<[string, Sketch, RegExp[]]>([
  ['has yet to be asked for', { wanted: true }, []],
  ['is being attached', asked, []],
  ['was attached after an error', { wanted: true, attachment: 'attached', ...ATTACH_ERROR }, []],
  ['is being detached', { attachment: 'leaving' }, []],
  ['has an old error of detaching', { ...mounted, ...DETACH_ERROR }, []],
  [
    'cannot be attached',
    { ...asked, ...ATTACH_ERROR },
    [/^on-a FailedAttachVolume: .*no room; .*--fix/],
  ],
  [
    "is another driver's",
    { ...asked, ...ATTACH_ERROR, attacher: 'x' },
    [/no room; see the log of x$/],
  ],
  [
    'cannot be detached',
    { attachment: 'leaving', ...DETACH_ERROR },
    [/^attachment FailedDetachVolume: .*busy/],
  ],
  [
    'was attached in-tree',
    { listed: IN_TREE },
    [/^a FailedDetachVolume: Volume vol-1 .*"ccm migrate check --fix"/],
  ],
])('what is said of a disk that %s', (_, sketch, notices) => {
  expect(told(site(sketch))).toEqual(matching(notices));
});

it.each<[string, Sketch, RegExp]>([
  ['is about to take it', { wanted: true }, /a pod on a uses it/],
  ['attached it in-tree', { listed: IN_TREE }, /only the cloud .*"ccm migrate check --fix"/],
  ['has it mounted', mounted, /a has yet to release it/],
  ['has failed with it mounted', { ...mounted, node: 'not-ready' }, /out-of-service/],
  ['has failed, and is detaching', { listed: CSI, node: 'not-ready' }, /a has yet to release it/],
  ['cannot detach it', { attachment: 'leaving', ...DETACH_ERROR }, /from a: busy/],
])('what a pod is told when another Node %s', (_, sketch, cause) => {
  const notices = told(site(sketch), site({ wanted: true }, 'b'), site({}, 'idle'));
  expect(notices.at(-1)).toMatch(/^on-b FailedAttachVolume: .*Multi-Attach/);
  expect(notices.at(-1)).toMatch(cause);
  expect(notices.at(-1)).not.toContain('idle');
});
