import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import type { Logger } from '../support/logger.js';

/**
 * Runs on the side thread. It gets there as source text, because no file of ours keeps its path in
 * a program's bundle. So it can use nothing from outside itself, and its helpers are the methods of
 * an object: a bundler that keeps names wraps every other named function in a call of its own.
 */
export type Job<Data> = (port: MessagePort, data: Data) => void;

const RUN_JOBS = `require('node:worker_threads').parentPort.on('message', ({ source, port, data }) =>
  require('node:vm').runInThisContext('(' + source + ')')(port, data));`;

/** A second event loop, for the little that must go on while the controllers' own is busy. */
export class SideThread {
  readonly #worker: Worker;

  constructor(log: Logger) {
    this.#worker = new Worker(RUN_JOBS, {
      eval: true,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 2 },
    }).on('error', (error) => log.error(error, 'The side thread has ended'));
  }

  /** Gives this end of a channel to the job. */
  run<Data>(job: Job<Data>, data: Data): MessagePort {
    const { port1: ours, port2: port } = new MessageChannel();
    this.#worker.postMessage({ source: job.toString(), port, data }, [port]);
    return ours;
  }

  async stop(): Promise<void> {
    await this.#worker.terminate();
  }
}
