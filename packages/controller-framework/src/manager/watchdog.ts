import { randomUUID } from 'node:crypto';
import type { MessagePort } from 'node:worker_threads';
import type { Logger } from '../support/logger.js';
import { type Job, SideThread } from './side-thread.js';

const TICK_MS = 250;
/** Long enough for any computation that ends, and short enough for a standby to take over. */
const STALL_LIMIT_MS = 90_000;
const WORTH_A_WARNING_MS = 5000;
/** The time to give the Lease up, and then to run the program's last words. */
const STEP_MS = 2500;

/** What each job knows of the main thread. */
export interface Pulse {
  /** Its one element is how long the main thread has gone without a turn, in milliseconds. */
  readonly stalledMs: Int32Array;
  readonly tickMs: number;
  readonly limitMs: number;
}

/** Measures stalls of the event loop from another thread, and lends that thread to other jobs. */
export class Watchdog {
  readonly #thread: SideThread;
  readonly #pulse: Pulse;
  readonly #timer: NodeJS.Timeout;
  readonly #hook = `outtree-stall-${randomUUID()}`;

  /** `onEndlessStall` interrupts the stalled code, so it should only report and exit. */
  constructor(log: Logger, onEndlessStall: () => void) {
    const stalledMs = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    this.#pulse = { stalledMs, tickMs: TICK_MS, limitMs: STALL_LIMIT_MS };
    this.#thread = new SideThread(log);
    this.#timer = setInterval(() => {
      const ms = Atomics.exchange(stalledMs, 0, 0);
      if (ms >= WORTH_A_WARNING_MS) log.warn('The event loop was stalled', { seconds: ms / 1000 });
    }, TICK_MS);
    Reflect.set(globalThis, this.#hook, onEndlessStall);
    this.run(measure, { hook: this.#hook, stepMs: STEP_MS });
  }

  run<Data>(job: Job<Data & Pulse>, data: Data): MessagePort {
    return this.#thread.run(job, { ...data, ...this.#pulse });
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    Reflect.deleteProperty(globalThis, this.#hook);
    await this.#thread.stop();
  }
}

/** It counts its own ticks, so a process that was paused has not stalled. */
function measure(
  _port: MessagePort,
  { stalledMs, tickMs, limitMs, hook, stepMs }: Pulse & { hook: string; stepMs: number },
): void {
  setInterval(() => {
    const overdueMs = Atomics.add(stalledMs, 0, tickMs) - limitMs;
    if (overdueMs === stepMs) {
      // Only the inspector can run code on a thread that is busy. This opens no port.
      const session = new (process.getBuiltinModule('node:inspector').Session)();
      session.connectToMainThread();
      session.post('Runtime.evaluate', { expression: `globalThis['${hook}']()` });
    }
  }, tickMs);
}
