import { execFile } from 'node:child_process';
import { join } from 'node:path';
import type { Plan } from '@outtree/controller-framework';
import {
  Kubelets,
  type OwnCluster,
  type RunningProcess,
  startCluster,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { CCM_USER, startCloud } from '../cloud.js';
import { ccmCommand, type Implementation, kcmCommand, type ManagerCommand } from '../managers.js';
import type { Stage, Suite } from './suite.js';

/** Every pod needs its namespace's ServiceAccount. */
const ALWAYS_ON = ['serviceaccount'];

/** Leads the manager's traffic another way, for a side that is to suffer faults. */
export interface Detour {
  /** What the scenarios use in place of the real cluster. */
  readonly cluster: TestCluster;
  readonly reroute: (command: ManagerCommand) => ManagerCommand;
}

interface PlanOptions {
  /** In place of `extraFlags`. */
  readonly flags?: readonly string[];
  readonly at?: number;
}

/** A cluster of its own, under upstream's manager or ours. */
export class Side {
  /** Runs each time that a scenario has started the manager again. */
  onStart: (() => Promise<void>) | undefined;
  #manager: RunningProcess | undefined;
  #extraFlags: readonly string[] = [];
  #wanted = false;

  private constructor(
    readonly implementation: Implementation,
    readonly stage: Stage,
    private readonly suite: Suite,
    private readonly flags: readonly string[],
    private readonly detour: Detour | undefined,
  ) {}

  static async start(
    implementation: Implementation,
    suite: Suite,
    divert?: (cluster: OwnCluster) => Promise<Detour>,
  ): Promise<Side> {
    const real = await startCluster({
      serviceAccountAdmission: true,
      audit: implementation === 'ours',
      users: { [CCM_USER]: [] },
      ...suite.cluster,
    });
    try {
      const detour = await divert?.(real);
      const cluster = detour?.cluster ?? real;
      const kubelets = new Kubelets(cluster, suite.kubelets);
      const cloud = suite.manager === 'ccm' ? await startCloud(cluster, kubelets) : undefined;
      const stage = { cluster, client: cluster.client, kubelets, cloud };
      for (let number = 1; number <= (suite.nodes ?? 0); number++)
        await stage.kubelets.addNode(`node-${number}`);
      const flags = [
        `--controllers=${[...new Set([...suite.controllers, ...(cloud ? [] : ALWAYS_ON)])].join()}`,
        ...((await suite.flags?.(stage)) ?? []),
      ];
      const side = new Side(implementation, stage, suite, flags, detour);
      cluster.onStop(() => side.stopManager());
      await side.startManager();
      return side;
    } catch (error) {
      await real.stop();
      throw error;
    }
  }

  get label(): string {
    return this.detour ? 'disturbed' : this.implementation;
  }

  /** Absent while a scenario has stopped it. */
  get manager(): RunningProcess | undefined {
    return this.#wanted ? this.#manager : undefined;
  }

  /** The end of the manager's log. */
  get log(): string {
    return (
      this.#manager
        ?.output()
        .trimEnd()
        .split('\n')
        .filter((line) => !line.includes('Skipping controller'))
        .slice(-12)
        .join('\n') ?? ''
    );
  }

  async startManager(extraFlags: readonly string[] = []): Promise<void> {
    this.#extraFlags = extraFlags;
    this.#wanted = true;
    await this.restartAbruptly();
    await this.onStart?.();
  }

  async stopManager(): Promise<void> {
    this.#wanted = false;
    await this.#manager?.stop();
  }

  async restartAbruptly(): Promise<void> {
    const previous = this.#manager;
    await previous?.stop();
    const command = await this.#command(this.implementation, this.#extraFlags);
    // Someone else may have stopped or restarted it meanwhile.
    if (!this.#wanted || this.#manager !== previous) return;
    const { program, args, env } = this.detour?.reroute(command) ?? command;
    const manager = (this.#manager = startProcess(program, args, {
      env,
      logFile: join(this.stage.cluster.folder, `${this.suite.manager}.log`),
    }));
    // Upstream exits on some failed writes, and counts on its kubelet. Ours gets no such help.
    if (this.detour && this.implementation === 'upstream')
      void manager.exited.then((end) =>
        typeof end === 'number' ? this.restartAbruptly() : undefined,
      );
  }

  /** Those that a scenario last restarted the manager with. */
  get extraFlags(): readonly string[] {
    return this.#extraFlags;
  }

  /** Stops all that writes to the cluster, but for the API server. */
  async freeze(): Promise<void> {
    await this.stopManager();
    await this.stage.kubelets.stop();
  }

  /** What our manager would do to this cluster, now or at an earlier time. */
  async plan({ flags = this.#extraFlags, at }: PlanOptions = {}): Promise<Plan> {
    const { program, args, env } = await this.#command('ours', flags, ['plan', '--output=json']);
    return new Promise((resolve, reject) => {
      execFile(
        program,
        [...(at === undefined ? [] : [clockSetTo(at)]), ...args],
        { env: { ...process.env, ...env }, maxBuffer: 2 ** 28 },
        (_error, stdout, stderr) => {
          if (stdout) resolve(JSON.parse(stdout) as Plan);
          else reject(new Error(stderr));
        },
      );
    });
  }

  /** Ours, with the flags of the manager that runs here. */
  ourCommand(furtherFlags: readonly string[]): Promise<ManagerCommand> {
    return this.#command('ours', [...this.#extraFlags, ...furtherFlags]);
  }

  #command(
    implementation: Implementation,
    extraFlags: readonly string[],
    command: readonly string[] = [],
  ): Promise<ManagerCommand> {
    const flags = [
      '--leader-elect=false',
      '--kube-api-qps=500',
      '--kube-api-burst=1000',
      ...this.flags,
      ...extraFlags,
    ];
    const { cluster, cloud } = this.stage;
    return cloud
      ? ccmCommand(implementation, cluster, cloud, flags, command)
      : kcmCommand(implementation, cluster, flags, command);
  }
}

/** An option of Node's that makes the program's clock start at this time. */
function clockSetTo(time: number): string {
  const source = `const { now } = Date, lag = now() - ${time}; Date.now = () => now() - lag;`;
  return `--import=data:text/javascript,${encodeURIComponent(source)}`;
}

/** Stops the one that started if the other did not. */
export async function startBoth(
  first: Promise<Side>,
  second: Promise<Side>,
): Promise<[Side, Side]> {
  const [a, b] = await Promise.allSettled([first, second]);
  if (a.status === 'fulfilled' && b.status === 'fulfilled') return [a.value, b.value];
  for (const side of [a, b]) if (side.status === 'fulfilled') await side.value.stage.cluster.stop();
  throw [a, b].find((side) => side.status === 'rejected')?.reason;
}
