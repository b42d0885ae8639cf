import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ApiProxy,
  type Fault,
  type Interceptor,
  isWrite,
  type ProxiedRequest,
} from '@outtree/controller-framework/testing';
import type { Side } from '../parity/side.js';
import { strikeCloud } from './cloud-faults.js';
import { loseTheFuture } from './lost-future.js';
import type { PlannedFault } from './schedule.js';
import type { SteadyCluster } from './steady-cluster.js';
import { STEP_SIGNAL } from './wall-clock.js';

const QUIET_MS = 2000;
const QUIET_TIMEOUT_MS = 40_000;
/** Neither is a change to the cluster. */
const ROUTINE = ['events', 'leases', 'tokenreviews', 'subjectaccessreviews'];

/** Carries out one scenario's schedule, counting the manager's writes that concern the scenario. */
export class Saboteur {
  /** The faults that have struck so far. */
  readonly struck: string[] = [];
  readonly #remaining: PlannedFault[];
  readonly #underWay: Promise<unknown>[] = [];
  readonly #undo: (() => void)[] = [];
  readonly #misled: (() => ProxiedRequest[])[] = [];
  #cloudFaults = Promise.resolve();
  #writes = 0;
  #wroteAt = 0;

  constructor(
    private readonly side: Side,
    private readonly cluster: SteadyCluster,
    private readonly proxy: ApiProxy,
    schedule: readonly PlannedFault[],
    private readonly concerns: (request: ProxiedRequest) => boolean,
  ) {
    this.#remaining = [...schedule];
    this.#undo.push(
      proxy.intercept((request) =>
        isWrite(request) &&
        !ROUTINE.includes(request.resource) &&
        request.subresource !== 'token' &&
        concerns(request)
          ? this.#onWrite(request)
          : undefined,
      ),
    );
    const afterMutation = side.stage.cloud?.aws.faults.afterMutation(() => this.#onWrite());
    if (afterMutation) this.#undo.push(afterMutation);
  }

  /** They last for seconds, and the last comparison must see what they leave behind. */
  async untilCloudFaultsEnd(): Promise<void> {
    for (let awaited; awaited !== this.#cloudFaults;) await (awaited = this.#cloudFaults);
  }

  /** Ends the faults, and resolves to what is wrong with the writes that follow them. */
  async finish(awaitsQuiet: boolean): Promise<string[]> {
    this.#remaining.length = 0;
    await Promise.all(this.#underWay);
    const deadline = performance.now() + QUIET_TIMEOUT_MS;
    const isBusy = (): boolean => awaitsQuiet && performance.now() - this.#wroteAt < QUIET_MS;
    while (isBusy() && performance.now() < deadline) await sleep(250);
    for (const undo of this.#undo) undo();
    return [
      ...(isBusy() ? ['the writes do not cease'] : []),
      ...this.#misled
        .flatMap((writes) => writes())
        .map(({ verb, url }) => `${verb} ${url.pathname} is about what a restore took away`),
    ];
  }

  async #onWrite(request?: ProxiedRequest): Promise<Fault | undefined> {
    this.#wroteAt = performance.now();
    const [next] = this.#remaining;
    if (++this.#writes < (next?.atWrite ?? Infinity) || !next) return undefined;
    this.#remaining.shift();
    this.struck.push(
      `${next.name} at write ${this.#writes} (${request ? `${request.verb} ${request.resource}` : 'AWS'})`,
    );
    return this.#strike(next, request);
  }

  async #strike(
    { name, ms }: PlannedFault,
    request: ProxiedRequest | undefined,
  ): Promise<Fault | undefined> {
    const { side, cluster, proxy } = this;
    const aws = side.stage.cloud?.aws.faults;
    const resource = request?.resource ?? 'services';
    const later = (work: () => unknown, afterMs = 20): void =>
      void this.#underWay.push(sleep(afterMs).then(work));
    const meanwhile = (interceptor: Interceptor): void => later(proxy.intercept(interceptor), ms);
    const isAdmitted = (each: ProxiedRequest): boolean =>
      isWrite(each) && each.resource === resource && this.concerns(each);
    switch (name) {
      case 'hold a watch':
        later(proxy.holdWatches(resource), ms);
        return undefined;
      case 'cut the watches':
        proxy.cutWatches();
        return undefined;
      case 'expire a watch':
        this.#expire(resource);
        return undefined;
      case 'serve a stale list': {
        const list = proxy.requests.findLast(
          (each) =>
            each.verb === 'list' &&
            each.resource === resource &&
            [...each.url.searchParams.keys()].join() === 'limit',
        );
        const json = list && (await side.stage.client.getPath(list.url.pathname));
        later(() => this.#expire(resource, list && { url: list.url.href, json }), ms);
        return undefined;
      }
      case 'answer 409':
      case 'answer 429':
      case 'answer 500':
        return { status: Number(name.slice(-3)) };
      case 'fail on AWS':
        if (aws)
          this.#undo.push(
            aws.fail(({ mutating }) => mutating, { code: 'InternalError', status: 500, times: 4 }),
          );
        return aws ? undefined : 'drop';
      case 'lose a reply from AWS':
        if (aws) this.#undo.push(aws.loseReply(({ mutating }) => mutating, { nth: 1 }));
        return aws ? undefined : 'lose-reply';
      case 'lose a reply':
        return 'lose-reply';
      case 'kill the manager':
        later(() => side.restartAbruptly(), 0);
        return undefined;
      case 'pause the manager':
        later(() => this.#pause(ms), 0);
        return undefined;
      case 'restart the API server':
        later(() => cluster.restartApiServer());
        return undefined;
      case 'refuse in admission': {
        // A webhook that names no code gives 400, and policy engines give 403.
        const refusal = { status: ms % 2 ? 400 : 403 };
        meanwhile((each) => (isAdmitted(each) ? refusal : undefined));
        return refusal;
      }
      case 'hang in admission':
        meanwhile((each) => (isAdmitted(each) ? sleep(ms, { status: 500 }) : undefined));
        return sleep(ms, { status: 500 });
      case 'lag behind etcd':
        later(proxy.holdWatches(), ms);
        return undefined;
      case 'send GOAWAY':
        proxy.retireConnections();
        return undefined;
      case 'silence the connections':
        proxy.silenceConnections();
        return undefined;
      case 'fail discovery':
        meanwhile((each) => (isDiscovery(each) ? { status: 503 } : undefined));
        return undefined;
      case 'serve plain discovery':
        meanwhile(async (each) =>
          isDiscovery(each) ? { json: await cluster.client.getPath(each.url.pathname) } : undefined,
        );
        return undefined;
      case 'step the wall clock': {
        const { manager } = side;
        manager?.signal(STEP_SIGNAL);
        later(() => manager?.signal(STEP_SIGNAL), ms);
        return undefined;
      }
      case 'restore etcd': {
        const how = { bumpBy: ms % 2 ? 300 : 0, sleeper: ms % 3 ? undefined : side.manager };
        later(() =>
          cluster.alone(
            async (real) => void this.#misled.push(await loseTheFuture(real, proxy, how)),
          ),
        );
        return undefined;
      }
      default:
        // One at a time, since each puts back what it found.
        this.#underWay.push(
          (this.#cloudFaults = this.#cloudFaults.then(() => strikeCloud(name, side, ms))),
        );
        return undefined;
    }
  }

  /** Answers the next watch with 410 and, if given, the list that follows with an old one. */
  #expire(resource: string, stale?: { readonly url: string; readonly json: unknown }): void {
    const once = (test: (request: ProxiedRequest) => boolean, fault: Fault): void => {
      const remove = this.proxy.intercept((request) => {
        if (!test(request)) return undefined;
        remove();
        return fault;
      });
      this.#undo.push(remove);
    };
    // Only a process that has watched knows a version by which to doubt a list.
    let watcher: unknown;
    once(
      (request) => {
        const isIt = request.verb === 'watch' && request.resource === resource;
        if (isIt) watcher = this.side.manager;
        return isIt;
      },
      { status: 410 },
    );
    if (stale)
      once(
        ({ url, userAgent }) =>
          watcher !== undefined &&
          watcher === this.side.manager &&
          url.href === stale.url &&
          userAgent.includes('shared-informers'),
        { json: stale.json },
      );
    this.proxy.cutWatches(resource);
  }

  async #pause(ms: number): Promise<void> {
    const manager = this.side.manager;
    manager?.signal('SIGSTOP');
    await sleep(ms);
    manager?.signal('SIGCONT');
  }
}

function isDiscovery({ resource, url }: ProxiedRequest): boolean {
  return resource === '' && url.pathname.startsWith('/api');
}
