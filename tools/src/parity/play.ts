import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isEqual, messageOf } from '@outtree/controller-framework';
import { differences, type Labels } from './differences.js';
import type { Side } from './side.js';
import { Observer } from './snapshot.js';
import type { Scenario, Suite } from './suite.js';
import { createWorld } from './world.js';

const STEADY_MS = 700;
export const AGREEMENT_TIMEOUT_MS = 40_000;

class Disagreement extends Error {
  constructor(readonly lines: readonly string[]) {
    super(lines.join('\n'));
  }
}

/** Runs the scenario on both sides, and resolves to what differs. */
export async function playScenario(
  suite: Suite,
  scenario: Scenario,
  sides: readonly [Side, Side],
): Promise<readonly string[]> {
  const namespace = namespaceOf(scenario);
  const scope = { namespace, wholeCluster: suite.serial ?? false };
  const observers = sides.map(({ stage }) => new Observer(stage, scenario, scope));
  const failed = new AbortController();
  const checkpoint = meetingPoint(
    (label) => untilAgreed(label, observers, [sides[0].label, sides[1].label]),
    failed.signal,
  );
  const play = async (side: Side): Promise<void> => {
    try {
      await scenario.run(
        await createWorld(side, {
          namespace,
          needsAccount: suite.manager === 'kcm',
          losesEvents: scenario.ignoreEvents === 'all',
          checkpoint,
          signal: failed.signal,
        }),
      );
      await checkpoint('the end');
    } catch (error) {
      failed.abort(
        error instanceof Disagreement
          ? error
          : new Disagreement([`${side.label}: ${messageOf(error)}`, side.log]),
      );
    }
  };
  await Promise.all(sides.map(play));
  return failed.signal.aborted ? (failed.signal.reason as Disagreement).lines : [];
}

/** Ends in a digest, so that no scenario's namespace is a part of another's. */
export function namespaceOf({ name }: Scenario): string {
  const words =
    name
      .toLowerCase()
      .slice(0, 24)
      .match(/[a-z\d]+/g) ?? [];
  return [...words, createHash('sha256').update(name).digest('hex').slice(0, 4)].join('-');
}

/** A function that two callers enter, and leave together once `work` is done. */
function meetingPoint(
  work: (label: string) => Promise<void>,
  signal: AbortSignal,
): (label: string) => Promise<void> {
  let release: ((result: Promise<void>) => void) | undefined;
  signal.addEventListener('abort', () => release?.(Promise.reject(signal.reason as Error)));
  return (label) => {
    signal.throwIfAborted();
    if (!release) return new Promise((resolve) => (release = resolve));
    const result = work(label);
    release(result);
    release = undefined;
    return result;
  };
}

async function untilAgreed(
  label: string,
  observers: readonly Observer[],
  labels: Labels,
): Promise<void> {
  const deadline = performance.now() + AGREEMENT_TIMEOUT_MS;
  for (let previous: unknown; ;) {
    const [first, second] = await Promise.all(observers.map((observer) => observer.snapshot()));
    const lines = differences(first, second, labels);
    if (lines.length === 0 && isEqual(previous, second)) return;
    if (performance.now() > deadline)
      throw new Disagreement([
        `At ${label}:`,
        ...(lines.length > 0 ? lines : ['the state keeps changing']),
      ]);
    previous = lines.length === 0 ? second : undefined;
    await sleep(STEADY_MS);
  }
}
