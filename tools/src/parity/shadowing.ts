import { setTimeout as sleep } from 'node:timers/promises';
import { isEqual, messageOf, stringifyJson } from '@outtree/controller-framework';
import type { ShadowReport } from '@outtree/controller-framework/component';
import { CCM_USER } from '../cloud.js';
import { grantReading, SHADOW_USER, type ShadowProcess, startShadow } from '../shadow-process.js';
import { LiveRun, namespaceOf, THE_END } from './run.js';
import { isDocumented } from './shadow-differences.js';
import { Side } from './side.js';
import type { Scenario, Suite } from './suite.js';

/** The shadow shows each change almost at once, and the runner then gives upstream its time. */
const SHOWN_AFTER_SECONDS = 1;
const LOOK_EVERY_MS = 400;
const READING_VERBS = ['get', 'list', 'watch'];

type Disagreement = ShadowReport['disagreements'][number];

/** One suite's cluster under upstream's manager, with ours as its shadow. */
export class Shadowing {
  #shadow!: ShadowProcess;
  #flags: readonly string[] | undefined;
  readonly #agreements = new Map<string, number>();
  /** A scenario of a serial suite does not answer for what an earlier one left. */
  readonly #reported = new Set<string>();

  private constructor(
    private readonly suite: Suite,
    private readonly side: Side,
    private readonly patienceSeconds: number,
  ) {}

  static async start(suite: Suite, patienceSeconds = 60): Promise<Shadowing> {
    const users = { [CCM_USER]: [], ...suite.cluster?.users, [SHADOW_USER]: [] };
    const side = await Side.start('upstream', {
      ...suite,
      cluster: { ...suite.cluster, users, audit: true },
    });
    const shadowing = new Shadowing(suite, side, patienceSeconds);
    try {
      await grantReading(side.stage.cluster);
      await shadowing.#follow();
    } catch (error) {
      await side.stage.cluster.stop();
      throw error;
    }
    side.onStart = () => shadowing.#follow();
    side.stage.cluster.onStop(() => shadowing.#shadow.stop());
    return shadowing;
  }

  /** Resolves to the disagreements that the docs do not explain. */
  async run(scenario: Scenario): Promise<readonly string[]> {
    const run = new LiveRun(this.suite, scenario, this.side);
    const lines: string[] = [];
    try {
      for (let index = 0, label = ''; label !== THE_END; index++) {
        label = await run.reach(index);
        for (const found of await this.#lasting(scenario))
          lines.push(`At ${label}: ${stringifyJson(found)}`);
      }
    } catch (error) {
      lines.push(messageOf(error));
    } finally {
      await run.stop();
    }
    return lines;
  }

  /** The shadow's requests that would store something, or that RBAC refused. */
  async trespasses(): Promise<string[]> {
    const requests = (await this.side.stage.cluster.auditLog()).filter(
      ({ user, verb, resource = '', decision }) =>
        user === SHADOW_USER &&
        (decision === 'forbid' || !(READING_VERBS.includes(verb) || resource.endsWith('reviews'))),
    );
    return [...new Set(requests.map(({ verb, uri }) => `${verb} ${uri}`))];
  }

  /** By controller, over all the shadow's runs. Nothing can follow. */
  async agreements(): Promise<ReadonlyMap<string, number>> {
    await this.#retire();
    return this.#agreements;
  }

  stop(): Promise<void> {
    return this.side.stage.cluster.stop();
  }

  /** Waits until the scenario has no disagreement left but those that outlast the patience. */
  async #lasting(scenario: Scenario): Promise<Disagreement[]> {
    const namespace = namespaceOf(scenario);
    const idOf = ({ controller, object }: Disagreement): string => `${controller} ${object}`;
    const counts = (found: Disagreement): boolean =>
      (this.suite.serial === true ||
        stringifyJson(found).includes(namespace) ||
        !found.object.includes('/')) &&
      !this.#reported.has(idOf(found)) &&
      !isDocumented(found);
    const isOld = ({ ageSeconds }: Disagreement): boolean => ageSeconds >= this.patienceSeconds;
    await sleep(SHOWN_AFTER_SECONDS * 2000);
    for (;;) {
      const { disagreements, ended } = await this.#shadow.report();
      if (disagreements.filter(counts).every(isOld)) {
        const lasting = [...disagreements, ...ended].filter(counts).filter(isOld);
        for (const found of lasting) this.#reported.add(idOf(found));
        return lasting;
      }
      await sleep(LOOK_EVERY_MS);
    }
  }

  /** The shadow runs on through a restart of upstream, unless the flags change. */
  async #follow(): Promise<void> {
    const { side } = this;
    if (isEqual(this.#flags, side.extraFlags)) return;
    if (this.#flags) await this.#retire();
    this.#flags = side.extraFlags;
    this.#shadow = await startShadow(
      side.stage.cluster,
      (flags) => side.ourCommand(flags),
      `${SHOWN_AFTER_SECONDS}s`,
    );
  }

  async #retire(): Promise<void> {
    const { agreements } = await this.#shadow.report();
    for (const [controller, count] of Object.entries(agreements))
      this.#agreements.set(controller, (this.#agreements.get(controller) ?? 0) + count);
    await this.#shadow.stop();
  }
}
