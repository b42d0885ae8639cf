import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Call, type CallOptions, type CloudChange, createCall } from '../call.js';
import { RetryLaterError } from '../errors.js';
import type { CloudNode } from '../objects.js';
import { faultOfChange, faultOfWarning } from './reports.js';
import type { AnyProvider, TestCloud, TestCluster } from './test-cloud.js';

export type Capability = Exclude<keyof AnyProvider, 'close'>;

/** Something to ask of a provider, once all that it needs is in the cloud. */
export type Request<Result = unknown> = (call: Call) => Promise<Result>;

const MAX_RETRIES = 200;

/** Runs `body` on an empty cloud and a new provider. */
export async function inTrial<Result>(
  cloud: TestCloud,
  timeoutMs: number,
  body: (trial: Trial) => Result | Promise<Result>,
): Promise<Result> {
  const deadline = new AbortController();
  const trial = new Trial(cloud, deadline.signal);
  let timer: NodeJS.Timeout | undefined;
  // A provider that ignores its signal must fail too, and not hang the run.
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      reject(new Error(`the check did not end within ${timeoutMs} ms`));
      deadline.abort();
    }, timeoutMs);
  });
  try {
    const result = await Promise.race([trial.startOver().then(() => body(trial)), timeout]);
    if (trial.faults[0]) assert.fail(trial.faults[0]);
    return result;
  } finally {
    clearTimeout(timer);
    trial.close();
  }
}

/** One run of one rule. It plays the host: it starts the provider and makes the calls. */
export class Trial {
  #provider: AnyProvider = {};
  readonly #others: Trial[] = [];

  constructor(
    readonly cloud: TestCloud,
    readonly signal: AbortSignal,
    readonly cluster: TestCluster = cloud,
    /** Seen within a call, where the provider could swallow an error. Any of them fails the check. */
    readonly faults: string[] = [],
  ) {}

  get call(): Call {
    return this.callWith({});
  }

  /** For a method that must only look. */
  get readingCall(): Call {
    return this.callWith({
      onChange: ({ action, resource }) => {
        const fault = `it tried to ${action} a ${resource} where it should only read`;
        this.note(fault);
        throw new Error(fault);
      },
    });
  }

  callWith({ signal, onChange, ...options }: Partial<CallOptions>): Call {
    return createCall({
      ...options,
      signal: signal ? AbortSignal.any([this.signal, signal]) : this.signal,
      onChange: (change) => {
        this.note(faultOfChange(change));
        onChange?.(change);
      },
      onWarning: (warning) => this.note(faultOfWarning(warning)),
    });
  }

  note(fault: string | undefined): void {
    if (fault) this.faults.push(fault);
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
    // A check that has timed out must not reset the cloud under the next one.
    this.signal.throwIfAborted();
    await this.cloud.reset();
    await this.restart();
  }

  async restart(): Promise<void> {
    this.close();
    this.#provider = await this.cluster.createProvider(this.readingCall);
  }

  /** Starts a second provider, whose changes this one does not hear of. */
  async anotherProcess(cluster = this.cluster): Promise<Trial> {
    const other = new Trial(this.cloud, this.signal, cluster, this.faults);
    this.#others.push(other);
    await other.restart();
    return other;
  }

  close(): void {
    for (const other of this.#others.splice(0)) other.close();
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
    await this.complete(request, this.callWith({ planning, onChange }));
    return changes;
  }

  /** Kills the provider once its `nth` change has taken effect, before it hears so. */
  async crashAfter(nth: number, request: Request): Promise<void> {
    const crash = new AbortController();
    const call = this.callWith({ signal: crash.signal });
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

  async differsFrom(snapshot: unknown): Promise<boolean> {
    return !isDeepStrictEqual(await this.cloud.snapshot(), snapshot);
  }

  async expectSnapshot(expected: unknown, otherwise: string): Promise<void> {
    expectEqual(await this.cloud.snapshot(), expected, otherwise);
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
    assert.ok(await this.differsFrom(before), otherwise);
  }

  /** Expects the request to find nothing to do. */
  async expectSettled(request: Request, otherwise: string): Promise<void> {
    expectEqual(await this.changesOf(request), [], otherwise);
  }
}

export function expectEqual(actual: unknown, expected: unknown, otherwise: string): void {
  try {
    assert.deepEqual(actual, expected);
  } catch (cause) {
    // A message given to `assert` would replace its diff.
    throw new Error(`${otherwise}\n${(cause as Error).message}`, { cause });
  }
}

/** An optional member that a rule's conditions have asked for. */
export function given<Value>(value: Value | undefined): Value {
  assert.ok(value !== undefined, 'an optional member has gone, or gave nothing');
  return value;
}
