import { describe, expect, it } from 'vitest';
import { sampleInstruments } from '../../test/sample-instruments.js';
import type { Change, Why } from '../client/writes.js';
import { isHeld } from '../support/errors.js';
import { Brakes } from './brakes.js';

const removal: Change = { action: 'delete', resource: 'Pod', name: 'a' };
const doubted: Why = { reason: 'Drift', hold: { cause: 'nothing asked' } };
const doubtedTogether: Why = { reason: 'NotFound', hold: { cause: 'many', together: true } };
const limited: Why = { reason: 'OwnerGone' };

function setUp(count = 1) {
  const instruments = sampleInstruments();
  const expected = new Map<string, () => void>();
  const brakes = new Brakes(new Map([['OwnerGone', { count, periodMs: 1000 }]]), instruments, {
    commandFor: (token) => `release ${token}`,
    expect(token, onRelease) {
      expected.set(`release ${token}`, onRelease);
      return () => void expected.delete(`release ${token}`);
    },
  });
  const reruns: [string, number | undefined][] = [];
  const warnings: string[] = [];
  const at = (key: string) => {
    const brake = brakes.at({
      controller: 'c',
      queue: 'q',
      key,
      rerun: (delayMs) => reruns.push([key, delayMs]),
      warn: (message) => warnings.push(message),
    });
    const passes = (why: Why, change = removal) => {
      try {
        brake.apply({ change, why });
        return true;
      } catch (error) {
        if (!isHeld(error)) throw error;
        return false;
      }
    };
    return { brake, passes };
  };
  /** One whole reconcile, and whether each of its changes passed. */
  const run = (key: string, ...reasons: Why[]) => {
    const { brake, passes } = at(key);
    const passed = reasons.map((why) => passes(why));
    brake.settle();
    return passed;
  };
  const commandOf = (key: string) => brakes.held.find((each) => each.key === key)!.release!;
  const release = (key: string) => expected.get(commandOf(key))!();
  const heldKeys = () => brakes.held.map(({ key }) => key);
  return {
    ...instruments,
    brakes,
    expected,
    reruns,
    warnings,
    at,
    run,
    commandOf,
    release,
    heldKeys,
  };
}

describe('a doubted change', () => {
  it('shows in the list, the metric, an event for each reconcile and one line of the log', async () => {
    const { run, brakes, metrics, warnings, lines, commandOf } = setUp();
    expect(run('a', doubted, doubted, { reason: 'Drift' })).toEqual([false, false, true]);
    run('a', doubted);
    const release = commandOf('a');
    const error = `Holding the delete of Pod a (Drift), because nothing asked. To release it, run: ${release}`;
    expect(brakes.held).toEqual([
      { controller: 'c', queue: 'q', key: 'a', reason: 'Drift', error, release },
    ]);
    expect(warnings).toEqual([error, error]);
    expect(lines).toMatchObject([{ controller: 'c', key: 'a', reason: 'Drift', release }]);
    expect(await metrics.render()).toContain(
      `controller_held_changes{controller="c",reason="Drift",release="${release}"} 1`,
    );
    run('a');
    expect(await metrics.render()).not.toContain('controller_held_changes{');
  });

  it('is released for its key and reason alone, and for one reconcile', () => {
    const { run, release, reruns, heldKeys } = setUp();
    run('a', doubted);
    run('b', doubted);
    release('a');
    expect([reruns, heldKeys()]).toEqual([[['a', undefined]], ['b']]);
    expect(run('b', doubted)).toEqual([false]);
    expect(run('a', doubted, doubted, { ...doubted, reason: 'Other' })).toEqual([
      true,
      true,
      false,
    ]);
    expect(run('a', doubted)).toEqual([false]);
  });

  it('stays released until a reconcile has come to its end', () => {
    const { run, at, release } = setUp();
    run('a', doubted);
    release('a');
    expect(at('a').passes(doubted)).toBe(true);
    expect(run('a', doubted)).toEqual([true]);
  });

  it('keeps a release that comes while the reconcile which it stopped still runs', () => {
    const { run, at, release } = setUp();
    const { brake, passes } = at('a');
    passes(doubted);
    release('a');
    brake.settle();
    expect(run('a', doubted)).toEqual([true]);
  });

  it('shares one command with the keys that are held together, but not with later ones', () => {
    const { run, release, commandOf } = setUp();
    run('a', doubtedTogether);
    run('b', doubtedTogether);
    const first = commandOf('a');
    release('b');
    expect(['a', 'b', 'c'].flatMap((key) => run(key, doubtedTogether))).toEqual([
      true,
      true,
      false,
    ]);
    expect(commandOf('c')).not.toBe(first);
  });

  it('lapses, with its command, when no key asks for it any more', () => {
    const { run, expected, heldKeys } = setUp();
    run('a', doubtedTogether);
    run('b', doubtedTogether);
    run('other');
    run('a');
    expect([heldKeys(), expected.size]).toEqual([['b'], 1]);
    run('b');
    expect([heldKeys(), expected.size]).toEqual([[], 0]);
  });

  it('has no command under a plan', () => {
    const site = { controller: 'c', queue: 'q', key: 'a', rerun: () => 0, warn: () => 0 };
    const brake = new Brakes(new Map(), sampleInstruments()).at(site);
    expect(() => brake.apply({ change: removal, why: doubted })).toThrow(/nothing asked\.$/);
  });
});

describe('a limit on removals', () => {
  it.each([
    [{ action: 'delete' }, 'OwnerGone', false],
    [{ action: 'update', removes: true }, 'OwnerGone', false],
    [{ action: 'delete' }, 'Other', true],
    [{ action: 'delete', removes: false }, 'OwnerGone', true],
    [{ action: 'update' }, 'OwnerGone', true],
    [{ action: 'create' }, 'OwnerGone', true],
  ] as const)('of 0 lets %j for %s pass: %s', (change, reason, passed) => {
    expect(
      setUp(0)
        .at('a')
        .passes({ reason }, { ...removal, ...change }),
    ).toBe(passed);
  });

  it('runs a held key again when a place is free, but not too often', () => {
    const { run, clock, reruns, warnings, heldKeys } = setUp();
    expect(run('a', limited)).toEqual([true]);
    clock.advance(400);
    expect(run('b', limited)).toEqual([false]);
    clock.advance(599);
    run('b', limited);
    expect(reruns).toEqual([
      ['b', 600],
      ['b', 100],
    ]);
    expect(warnings[0]).toContain('--removal-limits allows 1 in 1s');
    clock.advance(1);
    expect([run('b', limited), heldKeys()]).toEqual([[true], []]);
  });

  it('does not count a removal that is given back, or one that is doubted', () => {
    const { at, run } = setUp();
    at('a').brake.apply({ change: removal, why: limited })!();
    expect(run('a', { ...doubted, ...limited }, limited, limited)).toEqual([false, true, false]);
  });

  it('is lifted by one command for all the keys that it holds', () => {
    const { run, release } = setUp(0);
    run('a', limited);
    run('b', limited);
    release('a');
    expect(['a', 'b', 'c'].flatMap((key) => run(key, limited))).toEqual([true, true, false]);
  });

  it('still holds a change whose doubt was released', () => {
    const { run, release } = setUp(0);
    const both = { ...doubtedTogether, ...limited };
    run('a', both);
    release('a');
    expect(run('a', both)).toEqual([false]);
    release('a');
    expect(run('a', both)).toEqual([true]);
  });
});
