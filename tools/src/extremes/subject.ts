import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { freePort, type RunningProcess, startProcess } from '@outtree/controller-framework/testing';
import { usageOf } from '../bench/usage.js';
import type { ManagerCommand } from '../managers.js';

/** One of our managers, and what can be seen of it from outside. */
export class Subject {
  #logRead = 0;

  private constructor(
    readonly name: string,
    private readonly process: RunningProcess,
    private readonly port: number,
    private readonly logFile: string,
  ) {}

  static async start(
    name: string,
    { program, args, env }: ManagerCommand,
    folder: string,
  ): Promise<Subject> {
    const port = await freePort();
    const logFile = join(folder, `${name}-${port}.log`);
    const flags = [
      '--leader-elect=false',
      '--kube-api-qps=500',
      '--kube-api-burst=1000',
      `--secure-port=${port}`,
      '--bind-address=127.0.0.1',
      '--authorization-always-allow-paths=/metrics',
    ];
    const process = startProcess(program, [...args, ...flags], { env, logFile });
    await process.waitFor('it has started', () => process.output().includes('Started controller'), {
      timeoutMs: 180_000,
    });
    return new Subject(name, process, port, logFile);
  }

  /** Other work on the machine makes it wait, and does not add to this. */
  get cpuSeconds(): number {
    try {
      return usageOf(this.process).cpuSeconds;
    } catch (cause) {
      throw new Error(`${this.name} has exited: ${this.process.output().slice(-500)}`, { cause });
    }
  }

  /** The resources that it watches. */
  async resources(): Promise<string[]> {
    return (await this.#metrics()).match(/(?<=^cache_objects\{resource=")[^"]+/gm) ?? [];
  }

  /** Whether no key is waiting or running. */
  async isIdle(): Promise<boolean> {
    return !/^workqueue_(depth|unfinished_work_seconds)\{.*\} (?!0$)/m.test(await this.#metrics());
  }

  /** The errors that it has logged since the last call, which include each object set aside. */
  takeErrors(): string[] {
    const log = readFileSync(this.logFile, 'utf8');
    const fresh = log.slice(this.#logRead, log.lastIndexOf('\n') + 1);
    this.#logRead += fresh.length;
    return fresh.match(/^E\d{4} .*/gm) ?? [];
  }

  stop(): Promise<unknown> {
    return this.process.stop();
  }

  #metrics(): Promise<string> {
    return new Promise((resolve, reject) => {
      get(
        `https://127.0.0.1:${this.port}/metrics`,
        { rejectUnauthorized: false, agent: false },
        (reply) => resolve(text(reply)),
      ).on('error', reject);
    });
  }
}
