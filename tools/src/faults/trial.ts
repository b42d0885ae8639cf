import { isRecord, parseJson, stringifyJson } from '@outtree/controller-framework';
import {
  type ApiProxy,
  type OwnCluster,
  type ProxiedRequest,
  startApiProxy,
} from '@outtree/controller-framework/testing';
import { CCM_USER } from '../cloud.js';
import { type Implementation, KCM_USER } from '../managers.js';
import { sorted } from '../parity/normalise.js';
import { playScenario } from '../parity/play.js';
import { namespaceOf } from '../parity/run.js';
import { type Detour, Side, startBoth } from '../parity/side.js';
import type { Json, Scenario, Suite } from '../parity/suite.js';
import { ourBinary } from '../programs.js';
import { watchCloudInvariants } from './cloud-invariants.js';
import { watchInvariants } from './invariants.js';
import { Saboteur } from './saboteur.js';
import type { PlannedFault } from './schedule.js';
import { type SteadyCluster, steadyCluster } from './steady-cluster.js';
import { steppingClock } from './wall-clock.js';

/** Deadlines count from the times on objects, so a longer step would rightly change the outcome. */
const CLOCK_STEP_MS = -2000;
/** A silent connection alone takes up to 45 s to notice, as in client-go, and faults come together. */
const RECOVERY_MS = 120_000;
const OUT_OF_ORDER = /(?<=<time[^<>]*), before [^,>]+/g;

export interface TrialOptions {
  readonly implementation?: Implementation;
  /** Another build of our manager, for the disturbed side. */
  readonly script?: string;
}

interface Verdict {
  readonly struck: readonly string[];
  readonly problems: readonly string[];
}

/** One suite's pair of clusters under the same manager. One of them suffers faults. */
export class Trial {
  /** Scenarios share the manager, and so its clock. */
  #stepsTheClock = false;

  private constructor(
    private readonly suite: Suite,
    private readonly sides: readonly [Side, Side],
    private readonly cluster: SteadyCluster,
    private readonly proxy: ApiProxy,
    /** What has broken an invariant so far, in any scenario. */
    readonly violations: () => string[],
  ) {}

  static async start(
    suite: Suite,
    { implementation = 'ours', script }: TrialOptions = {},
  ): Promise<Trial> {
    let made: [SteadyCluster, ApiProxy, () => string[]] | undefined;
    const divert = async (real: OwnCluster): Promise<Detour> => {
      const cluster = steadyCluster(real);
      const proxy = await startApiProxy(real);
      made = [cluster, proxy, await watchInvariants(cluster, proxy)];
      const user =
        suite.manager === 'kcm' ? KCM_USER : implementation === 'ours' ? CCM_USER : undefined;
      const flags = [
        `--kubeconfig=${proxy.kubeconfigFor(user)}`,
        '--kube-api-content-type=application/json',
        // No Node of a scenario lives long enough to be judged otherwise.
        ...(user === CCM_USER ? ['--node-not-found-grace-period=0s'] : []),
      ];
      const build = (arg: string): string[] =>
        arg === ourBinary(suite.manager) ? [steppingClock(CLOCK_STEP_MS), script ?? arg] : [arg];
      return {
        cluster,
        reroute: (command) => ({ ...command, args: [...command.args.flatMap(build), ...flags] }),
      };
    };
    const sides = await startBoth(
      Side.start(implementation, suite),
      Side.start(implementation, suite, divert),
    );
    if (!made) throw new Error('the disturbed side has no proxy');
    const [cluster, proxy, inCluster] = made;
    const { cloud } = sides[1].stage;
    const inCloud = cloud && watchCloudInvariants(cluster, proxy, cloud);
    return new Trial(suite, sides, cluster, proxy, () => [...inCluster(), ...(inCloud?.() ?? [])]);
  }

  /** Both sides must agree at each checkpoint and at the end, and the writes must then cease. */
  async run(scenario: Scenario, schedule: readonly PlannedFault[]): Promise<Verdict> {
    const namespace = namespaceOf(scenario);
    const concerns = ({ url, body }: ProxiedRequest): boolean =>
      this.suite.serial === true || url.pathname.includes(namespace) || body.includes(namespace);
    const faults = schedule.filter(
      ({ name }) => name !== 'kill the manager' || !scenario.needsMemory,
    );
    const saboteur = new Saboteur(this.sides[1], this.cluster, this.proxy, faults, concerns);
    this.#stepsTheClock ||= faults.some(({ name }) => name.startsWith('step the wall clock'));
    const run: Scenario['run'] = async (world) => {
      await scenario.run(world);
      await saboteur.untilCloudFaultsEnd();
    };
    const lenient = withoutReports({ ...scenario, run }, () => this.#stepsTheClock);
    const differences = await playScenario(this.suite, lenient, this.sides, RECOVERY_MS);
    const afterwards = await saboteur.finish(!scenario.unsettled);
    return {
      struck: saboteur.struck,
      problems: [...differences, ...afterwards],
    };
  }

  async stop(): Promise<void> {
    await Promise.all(this.sides.map(({ stage }) => stage.cluster.stop()));
  }
}

/**
 * A manager that is killed just after a change never reports it, in an event or as a scale's time.
 * One that is held up sees two changes as one, so that a transition time stays where it was. One
 * whose clock has stepped back writes times that are out of order.
 */
function withoutReports(scenario: Scenario, clockHasStepped: () => boolean): Scenario {
  return {
    ...scenario,
    ignoreEvents: 'all',
    ignoreMovedTimes: true,
    adjust(object) {
      if (isRecord(object.status)) Reflect.deleteProperty(object.status, 'lastScaleTime');
      if (clockHasStepped()) forgetOrderOfTimes(object);
      return scenario.adjust?.(object);
    },
  };
}

function forgetOrderOfTimes(object: Json): void {
  Object.assign(object, parseJson(stringifyJson(object).replace(OUT_OF_ORDER, '')));
  const { kind, status } = object;
  // They were sorted by their text, with what it said of the times.
  if (kind !== 'Job' && isRecord(status) && Array.isArray(status.conditions))
    Object.assign(status, { conditions: sorted(status.conditions) });
}
