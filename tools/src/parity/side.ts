import { execFile } from 'node:child_process';
import { join } from 'node:path';
import type { Plan } from '@outtree/controller-framework';
import {
  Kubelets,
  type RunningProcess,
  startCluster,
  startProcess,
} from '@outtree/controller-framework/testing';
import { CCM_USER, startCloud } from '../cloud.js';
import { ccmCommand, type Implementation, kcmCommand, type ManagerCommand } from '../managers.js';
import type { Stage, Suite } from './suite.js';

/** Every pod needs its namespace's ServiceAccount. */
const ALWAYS_ON = ['serviceaccount'];

/** A cluster of its own, under upstream's manager or ours. */
export class Side {
  #manager: RunningProcess | undefined;
  #extraFlags: readonly string[] = [];

  private constructor(
    readonly implementation: Implementation,
    readonly stage: Stage,
    private readonly suite: Suite,
    private readonly flags: readonly string[],
  ) {}

  static async start(implementation: Implementation, suite: Suite): Promise<Side> {
    const cluster = await startCluster({
      serviceAccountAdmission: true,
      audit: implementation === 'ours',
      users: { [CCM_USER]: [] },
      ...suite.cluster,
    });
    try {
      const kubelets = new Kubelets(cluster, suite.kubelets);
      const cloud = suite.manager === 'ccm' ? await startCloud(cluster, kubelets) : undefined;
      const stage = { cluster, client: cluster.client, kubelets, cloud };
      for (let number = 1; number <= (suite.nodes ?? 0); number++)
        await stage.kubelets.addNode(`node-${number}`);
      const flags = [
        `--controllers=${[...new Set([...suite.controllers, ...(cloud ? [] : ALWAYS_ON)])].join()}`,
        ...((await suite.flags?.(stage)) ?? []),
      ];
      const side = new Side(implementation, stage, suite, flags);
      cluster.onStop(() => side.stopManager());
      await side.startManager();
      return side;
    } catch (error) {
      await cluster.stop();
      throw error;
    }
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
    const { program, args, env } = await this.#command(this.implementation);
    this.#manager = startProcess(program, args, {
      env,
      logFile: join(this.stage.cluster.folder, `${this.suite.manager}.log`),
    });
  }

  async stopManager(): Promise<void> {
    await this.#manager?.stop();
  }

  /** What our manager would do to this cluster. */
  async plan(): Promise<Plan> {
    const { program, args, env } = await this.#command('ours', ['plan', '--output=json']);
    return new Promise((resolve, reject) => {
      execFile(
        program,
        args,
        { env: { ...process.env, ...env }, maxBuffer: 2 ** 28 },
        (_error, stdout, stderr) => {
          if (stdout) resolve(JSON.parse(stdout) as Plan);
          else reject(new Error(stderr));
        },
      );
    });
  }

  #command(
    implementation: Implementation,
    command: readonly string[] = [],
  ): Promise<ManagerCommand> {
    const flags = [
      '--leader-elect=false',
      '--kube-api-qps=500',
      '--kube-api-burst=1000',
      ...this.flags,
      ...this.#extraFlags,
    ];
    const { cluster, cloud } = this.stage;
    return cloud
      ? ccmCommand(implementation, cluster, cloud, flags, command)
      : kcmCommand(implementation, cluster, flags, command);
  }
}
