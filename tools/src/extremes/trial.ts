import { messageOf, resourceName } from '@outtree/controller-framework';
import { Kubelets, startCluster, type TestCluster } from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';
import { CCM_USER, startCloud, type TestCloud } from '../cloud.js';
import { Dice } from '../dice.js';
import { ccmCommand, kcmCommand } from '../managers.js';
import { GATED_CLUSTER, GATES } from '../parity/fixtures/gates.js';
import { newCa, saveCa } from '../parity/fixtures/pki.js';
import { ourBinary } from '../programs.js';
import { serveBystanders } from './bystanders.js';
import { MISSING_CLASS } from './parts.js';
import { samples } from './samples.js';
import { workOf } from './settle.js';
import type { Shape, Workshop } from './shape.js';
import { Stock } from './stock.js';
import { Subject } from './subject.js';

/** Ten times the size may take this many times the work. A quadratic step takes a hundred. */
const MAX_GROWTH = 25;
/** Less work than this is mostly noise, and counts as this much. */
const FLOOR_SECONDS = 0.15;
/** No step may cost more, whatever it is compared with. */
const BUDGET_SECONDS = 30;
const POD_RANGES = '--cluster-cidr=10.244.0.0/16';
/** The refusal that the shapes ask for, their Nodes without a machine, and races with their removal. */
const ALWAYS_EXPECTED = new RegExp(`${MISSING_CLASS}|no live instance matches|not found`);

export interface Verdict {
  /** The size, and the CPU seconds that it took, for each size that was finished. */
  readonly work: readonly (readonly [size: number, seconds: number])[];
  readonly problems: readonly string[];
}

/** A cluster under all of kcm's controllers and, if it has a cloud, all of ccm's. */
export class Trial {
  #subjects: Subject[] = [];

  private constructor(
    private readonly cluster: TestCluster,
    private readonly cloud: TestCloud | undefined,
  ) {}

  static async start({ withCloud }: { withCloud: boolean }): Promise<Trial> {
    const cluster = await startCluster({ ...GATED_CLUSTER, users: { [CCM_USER]: [] } });
    try {
      const kubelets = new Kubelets(cluster, { schedule: false });
      const cloud = withCloud ? await startCloud(cluster, kubelets) : undefined;
      // A worker without a zone would turn all zone hints off.
      const node = { labels: { 'node-role.kubernetes.io/control-plane': '' } };
      await (cloud ? cloud.addMachine('machine', { node }) : kubelets.addNode('node', node));
      const trial = new Trial(cluster, cloud);
      cluster.onStop(() => trial.#stopManagers());
      return trial;
    } catch (error) {
      await cluster.stop();
      throw error;
    }
  }

  get folder(): string {
    return this.cluster.folder;
  }

  /** `script` is another build of kcm, and `without` names controllers to leave out. */
  async startManagers({
    script = ourBinary('kcm'),
    without = [],
  }: { script?: string; without?: readonly string[] } = {}): Promise<void> {
    await this.#stopManagers();
    const { cluster, cloud } = this;
    const ca = saveCa(cluster.folder, 'signer', await newCa('signer'));
    const controllers = kcm.controllers.filter(
      ({ name, cloudOnly }) => !cloudOnly && !without.includes(name),
    );
    const { program, args } = await kcmCommand('ours', cluster, [
      `--controllers=${controllers.map(({ name }) => name).join()}`,
      GATES,
      POD_RANGES,
      '--allocate-node-cidrs',
      `--service-account-private-key-file=${cluster.serviceAccountKeyFile}`,
      `--root-ca-file=${ca.cert}`,
      `--cluster-signing-cert-file=${ca.cert}`,
      `--cluster-signing-key-file=${ca.key}`,
    ]);
    this.#subjects.push(
      await Subject.start('kcm', { program, args: args.with(0, script) }, cluster.folder),
    );
    if (cloud) {
      const flags = [
        POD_RANGES,
        '--controllers=*,tagging,persistentvolume-label',
        '--tags=a=b',
        '--resources=instance',
      ];
      this.#subjects.push(
        await Subject.start('ccm', await ccmCommand('ours', cluster, cloud, flags), cluster.folder),
      );
    }
    await workOf(this.#subjects, BUDGET_SECONDS, () => Promise.resolve());
    for (const subject of this.#subjects) subject.takeErrors();
  }

  /** The resources that the running controllers watch, and of which there is no sample. */
  async unsampled(): Promise<string[]> {
    const sampled = new Set((await samples('any')).map(([kind]) => resourceName(kind)));
    const watched = await Promise.all(this.#subjects.map((subject) => subject.resources()));
    if (watched.some(({ length }) => length === 0)) throw new Error('a manager names no watch');
    return watched.flat().filter((resource) => !sampled.has(resource));
  }

  /** After a verdict with problems, the managers may be stuck or gone, and must be started again. */
  async run(shape: Shape, seed: number): Promise<Verdict> {
    const { cluster } = this;
    const stock = new Stock(cluster.client);
    const work: [number, number][] = [];
    const problems: string[] = [];
    try {
      let budget = BUDGET_SECONDS;
      const sizes = sizesOf(shape, seed);
      const addIn =
        (namespace: string): Workshop['add'] =>
        (kind, body) =>
          stock.add(namespace, kind, body);
      for (const size of sizes) {
        const namespace = await cluster.createNamespace('x');
        const seconds = await workOf(this.#subjects, budget, async (signal) => {
          await shape.make({ size, namespace, dice: new Dice(seed), add: addIn(namespace) });
          if (size !== sizes.at(-1)) return;
          // A watch keeps its order, so this also shows that the shape's pods and workloads were seen.
          const add = addIn(await cluster.createNamespace('bystander'));
          await serveBystanders(cluster.client, add, {
            withCloud: Boolean(shape.cloud && this.cloud),
            signal,
          });
        });
        work.push([size, seconds]);
        budget = Math.min(MAX_GROWTH * Math.max(seconds, FLOOR_SECONDS), BUDGET_SECONDS);
      }
      await workOf(this.#subjects, BUDGET_SECONDS, () => stock.clear());
    } catch (error) {
      problems.push(messageOf(error));
      await stock.clear();
    }
    const isExpected = (line: string): boolean =>
      !line.includes(' stack=') &&
      (ALWAYS_EXPECTED.test(line) || Boolean(shape.expects?.test(line)));
    const errors = this.#subjects.flatMap((subject) => subject.takeErrors());
    return { work, problems: [...problems, ...errors.filter((line) => !isExpected(line))] };
  }

  stop(): Promise<void> {
    return this.cluster.stop();
  }

  async #stopManagers(): Promise<void> {
    for (const subject of this.#subjects.splice(0)) await subject.stop();
  }
}

/** The seed picks a size in the top quarter of the shape's range, which follows a tenth of it. */
function sizesOf({ largest }: Shape, seed: number): number[] {
  if (largest === undefined) return [1];
  const tenth = largest / 10 - new Dice(seed).below(Math.ceil(largest / 40));
  return [tenth, 10 * tenth];
}
