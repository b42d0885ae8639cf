import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isEqual, messageOf, stringifyJson } from '@outtree/controller-framework';
import { differences } from './differences.js';
import { Side } from './side.js';
import { Observer } from './snapshot.js';
import type { Scenario, Suite } from './suite.js';
import { createWorld } from './world.js';

const STEADY_MS = 700;
const AGREEMENT_TIMEOUT_MS = 40_000;

class Disagreement extends Error {
  constructor(readonly lines: readonly string[]) {
    super(lines.join('\n'));
  }
}

/** One suite's pair of clusters: upstream's manager runs on one, and ours on the other. */
export class Comparison {
  private constructor(
    private readonly suite: Suite,
    readonly upstream: Side,
    readonly ours: Side,
  ) {}

  static async start(suite: Suite): Promise<Comparison> {
    const [upstream, ours] = await Promise.allSettled([
      Side.start('upstream', suite),
      Side.start('ours', suite),
    ]);
    if (upstream.status === 'fulfilled' && ours.status === 'fulfilled')
      return new Comparison(suite, upstream.value, ours.value);
    for (const side of [upstream, ours])
      if (side.status === 'fulfilled') await side.value.stage.cluster.stop();
    throw [upstream, ours].find((side) => side.status === 'rejected')?.reason;
  }

  /** Runs the scenario on both sides, and resolves to what differs. */
  async run(scenario: Scenario): Promise<readonly string[]> {
    const namespace = namespaceOf(scenario);
    const scope = { namespace, wholeCluster: this.suite.serial ?? false };
    const observers = [this.upstream, this.ours].map(
      ({ stage }) => new Observer(stage, scenario, scope),
    );
    const failed = new AbortController();
    const checkpoint = meetingPoint((label) => untilAgreed(label, observers), failed.signal);
    const play = async (side: Side): Promise<void> => {
      try {
        await scenario.run(
          await createWorld(side, {
            namespace,
            needsAccount: this.suite.manager === 'kcm',
            checkpoint,
            signal: failed.signal,
          }),
        );
        await checkpoint('the end');
      } catch (error) {
        failed.abort(
          error instanceof Disagreement
            ? error
            : new Disagreement([`${side.implementation}: ${messageOf(error)}`, side.log]),
        );
      }
    };
    await Promise.all([play(this.upstream), play(this.ours)]);
    return failed.signal.aborted ? (failed.signal.reason as Disagreement).lines : [];
  }

  /** The requests of our manager that the stock RBAC refused. */
  async refusals(): Promise<string[]> {
    const refused = (await this.ours.stage.cluster.auditLog()).filter(
      ({ code, userAgent, decision }) =>
        code === 403 && decision === 'forbid' && userAgent.includes(`(${this.suite.manager})`),
    );
    return [...new Set(refused.map(({ user, verb, uri }) => `${user} may not ${verb} ${uri}`))];
  }

  /** What ours would change on the cluster that upstream has settled. */
  async handoverChanges(): Promise<string[]> {
    const unsettled = this.suite.scenarios
      .filter((scenario) => scenario.unsettled)
      .map(namespaceOf);
    const deadline = performance.now() + AGREEMENT_TIMEOUT_MS;
    for (;;) {
      const { changes, errors } = await this.upstream.plan();
      const lines = [...changes, ...errors]
        .map((entry) => stringifyJson(entry))
        .filter((line) => !unsettled.some((name) => line.includes(name)));
      if (lines.length === 0 || performance.now() > deadline) return lines;
      await sleep(2000);
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.upstream, this.ours].map(({ stage }) => stage.cluster.stop()));
  }
}

/** Ends in a digest, so that no scenario's namespace is a part of another's. */
function namespaceOf({ name }: Scenario): string {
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

async function untilAgreed(label: string, observers: readonly Observer[]): Promise<void> {
  const deadline = performance.now() + AGREEMENT_TIMEOUT_MS;
  for (let previous: unknown; ;) {
    const [upstream, ours] = await Promise.all(observers.map((observer) => observer.snapshot()));
    const lines = differences(upstream, ours);
    if (lines.length === 0 && isEqual(previous, ours)) return;
    if (performance.now() > deadline)
      throw new Disagreement([
        `At ${label}:`,
        ...(lines.length > 0 ? lines : ['the state keeps changing']),
      ]);
    previous = lines.length === 0 ? ours : undefined;
    await sleep(STEADY_MS);
  }
}
