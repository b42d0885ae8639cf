import { splitKey } from '@outtree/controller-framework';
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
  ['is about to take it', { wanted: true }, /a uses it for pod on-a;/],
  ['attached it in-tree', { listed: IN_TREE }, /only the cloud .*"ccm migrate check --fix"/],
  ['has it mounted', mounted, /a has yet to release it/],
  ['has failed with it mounted', { ...mounted, node: 'not-ready' }, /out-of-service/],
  ['has failed, and is detaching', { listed: CSI, node: 'not-ready' }, /a has yet to release it/],
  ['cannot detach it', { attachment: 'leaving', ...DETACH_ERROR }, /from a: busy/],
])('what a pod is told when another Node %s', (_, sketch, cause) => {
  const notices = told(site(sketch), site({ wanted: true }, 'b'), site({}, 'idle'));
  expect(notices.at(-1)).toMatch(/^on-b FailedAttachVolume: Multi-Attach error/);
  expect(notices.at(-1)).toMatch(cause);
  expect(notices.at(-1)).not.toContain('idle');
});

it.each([
  [['ours/old-1', 'ours/old-2'], 'for pod old-1, pod old-2;'],
  [['theirs/secret', 'ours/old'], 'for pod old and others;'],
  [['theirs/secret'], 'for another namespace;'],
  [Array.from({ length: 21 }, (_, at) => `ours/p${at}`), 'pod p19 and others;'],
])('a pod that waits for %j is told only of its own namespace', (holding, said) => {
  const usesBy = (keys: string[]) =>
    keys.map((key) => ({ pod: { metadata: splitKey(key) }, disk: { title: 'data' } })) as never;
  const notices = told(
    { ...site(mounted), uses: usesBy(holding) },
    { ...site({}, 'b'), uses: usesBy(['ours/new']) },
  );
  expect(notices).toEqual([expect.stringContaining(said)]);
});
