import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, type CloudChange, createCall } from '../call.js';
import { RetryLaterError } from '../errors.js';
import type { CloudNode } from '../objects.js';
import type { AnyProvider, TestCloud } from './test-cloud.js';

export type Capability = Exclude<keyof AnyProvider, 'close'>;

/** Something to ask of a provider, once all that it needs is in the cloud. */
export type Request<Result = unknown> = (call: Call) => Promise<Result>;

/** One promise of the interface, and how to catch a provider breaking it. */
export interface Rule {
  readonly needs: readonly Capability[];
  readonly name: string;
  check(trial: Trial): Promise<void>;
}

/** The rules of one capability, by name. */
export function rulesOf(
  needs: readonly [Capability, ...Capability[]],
  checks: Readonly<Record<string, Rule['check']>>,
): Rule[] {
  return Object.entries(checks).map(([name, check]) => ({
    needs,
    name: `${needs[0]}: ${name}`,
    check,
  }));
}

const MAX_RETRIES = 200;

/** One run of one rule. It plays the host: it starts the provider and makes the calls. */
export class Trial {
  #provider: AnyProvider = {};

  constructor(
    readonly cloud: TestCloud,
    readonly signal: AbortSignal,
  ) {}

  get call(): Call {
    return createCall({ signal: this.signal });
  }

  get unknownNode(): CloudNode {
    return { metadata: { name: 'unknown' }, spec: { providerID: this.cloud.unknownProviderID } };
  }

  has(capability: Capability): boolean {
    return this.#provider[capability] !== undefined;
  }

  /** The capability of the provider that runs now. */
  use<Name extends Capability>(name: Name): NonNullable<AnyProvider[Name]> {
    return this.#provider[name] ?? assert.fail(`the provider has no ${name} after a restart`);
  }

  async startOver(): Promise<void> {
    await this.cloud.reset();
    await this.restart();
  }

  async restart(): Promise<void> {
    this.close();
    const onChange = (): never => assert.fail('creating a provider must not change the cloud');
    this.#provider = await this.cloud.createProvider(createCall({ signal: this.signal, onChange }));
  }

  close(): void {
    this.#provider.close?.();
    this.#provider = {};
  }

  /** Makes the request, and repeats it for as long as the provider asks for that. */
  async complete<Result>(request: Request<Result>, call = this.call): Promise<Result> {
    for (let retries = 0; ; retries++) {
      try {
        return await request(call);
      } catch (error) {
        if (!(error instanceof RetryLaterError) || retries === MAX_RETRIES) throw error;
        const { signal } = this;
        await (this.cloud.wait?.(error.delayMs) ?? sleep(error.delayMs, undefined, { signal }));
      }
    }
  }

  async changesOf(request: Request, { planning = false } = {}): Promise<CloudChange[]> {
    const changes: CloudChange[] = [];
    const onChange = (change: CloudChange): void => void changes.push(change);
    await this.complete(request, createCall({ signal: this.signal, planning, onChange }));
    return changes;
  }

  /** Kills the provider once its `nth` change has taken effect, before it hears so. */
  async crashAfter(nth: number, request: Request): Promise<void> {
    const crash = new AbortController();
    const call = createCall({ signal: AbortSignal.any([this.signal, crash.signal]) });
    const started: Promise<unknown>[] = [];
    const crashing: Call = {
      ...call,
      async change(change, perform) {
        const performed = call.change(change, perform);
        if (started.push(performed) < nth) return performed;
        await Promise.allSettled([performed]);
        crash.abort();
        throw crash.signal.reason;
      },
    };
    await Promise.allSettled([this.complete(request, crashing)]);
    await Promise.allSettled(started);
    await this.restart();
  }

  async expectSnapshot(expected: unknown, otherwise: string): Promise<void> {
    const actual = await this.cloud.snapshot();
    try {
      assert.deepEqual(actual, expected);
    } catch (cause) {
      // A message given to `assert` would replace its diff.
      throw new Error(`${otherwise}\n${(cause as Error).message}`, { cause });
    }
  }

  /** Runs `action`, and expects to find the cloud as it was. */
  async expectNoEffect(action: () => Promise<unknown>, otherwise: string): Promise<void> {
    const before = await this.cloud.snapshot();
    await action();
    await this.expectSnapshot(before, otherwise);
  }

  async expectEffect(request: Request, otherwise: string): Promise<void> {
    const before = await this.cloud.snapshot();
    await this.complete(request);
    assert.notDeepEqual(await this.cloud.snapshot(), before, otherwise);
  }
}
