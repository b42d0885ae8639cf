import { createHash } from 'node:crypto';
import { messageOf } from '@outtree/controller-framework';
import { Observer } from './observer.js';
import { read } from './reading.js';
import type { Side } from './side.js';
import type { Json, Scenario, Suite } from './suite.js';
import { createWorld } from './world.js';

export const THE_END = 'the end';

export interface Checkpoint {
  readonly label: string;
  readonly state: Json;
}

/** One playing of a scenario, which goes from checkpoint to checkpoint as it is asked to. */
export interface Run {
  readonly name: string;
  /** Resolves to the checkpoint's label, once the run is or has been there. */
  reach(index: number): Promise<string>;
  observe(index: number): Promise<Json>;
  /** Fixes what the run showed at this checkpoint. */
  keep(index: number, checkpoint: Checkpoint): void;
}

export function recordedRun(name: string, checkpoints: readonly Checkpoint[]): Run {
  return {
    name,
    reach: (index) => Promise.resolve(checkpoints[index]?.label ?? THE_END),
    observe: (index) => Promise.resolve(checkpoints[index]?.state ?? {}),
    keep: () => undefined,
  };
}

/**
 * Plays a scenario once. It can be compared again from its start: at the checkpoints that it has
 * kept it shows what it showed then, and from there it plays on.
 */
export class LiveRun implements Run {
  readonly checkpoints: Checkpoint[] = [];
  readonly #namespace: string;
  readonly #observer: Observer;
  readonly #arrivals: Promise<string>[] = [];
  readonly #stopped = new AbortController();
  #playing: Promise<void> | undefined;
  #arrive: ((label: string | Promise<never>) => void) | undefined;
  #resume = (): void => void (this.#playing = this.#play());
  #failed = false;

  constructor(
    private readonly suite: Suite,
    private readonly scenario: Scenario,
    private readonly side: Side,
  ) {
    this.#namespace = namespaceOf(scenario);
    this.#observer = new Observer(scenario, {
      namespace: this.#namespace,
      wholeCluster: suite.serial ?? false,
    });
  }

  get name(): string {
    return this.side.label;
  }

  /** Whether the scenario itself threw, as when what it waited for never came. */
  get failed(): boolean {
    return this.#failed;
  }

  reach(index: number): Promise<string> {
    return (this.#arrivals[index] ??= new Promise((resolve) => {
      this.#arrive = resolve;
      this.#resume();
    }));
  }

  async observe(index: number): Promise<Json> {
    return (
      this.checkpoints[index]?.state ??
      this.#observer.stateOf(await read(this.side.stage, this.scenario, this.#namespace))
    );
  }

  keep(index: number, checkpoint: Checkpoint): void {
    if (this.checkpoints[index]) return;
    this.checkpoints[index] = checkpoint;
    this.#observer.checkpoint();
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    if (this.#playing) this.#resume();
    await this.#playing;
  }

  async #play(): Promise<void> {
    const { signal } = this.#stopped;
    const checkpoint = async (label: string): Promise<void> => {
      signal.throwIfAborted();
      this.#arrive?.(label);
      await new Promise<void>((resolve) => (this.#resume = resolve));
      signal.throwIfAborted();
    };
    this.#resume = () => undefined;
    try {
      await this.scenario.run(
        await createWorld(this.side, {
          namespace: this.#namespace,
          needsAccount: this.suite.manager === 'kcm',
          losesEvents: this.scenario.ignoreEvents === 'all',
          checkpoint,
          signal,
        }),
      );
      this.#arrive?.(THE_END);
    } catch (error) {
      if (signal.aborted) return;
      this.#failed = true;
      const report = `${this.name}: ${messageOf(error)}\n${this.side.log}`;
      this.#arrive?.(Promise.reject(new Error(report)));
    }
  }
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
