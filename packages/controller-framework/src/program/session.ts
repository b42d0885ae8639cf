import { setMaxListeners } from 'node:events';
import { Brakes } from '../changes/brakes.js';
import { Gate } from '../changes/gate.js';
import { recorder } from '../changes/record.js';
import { LeaseReleases } from '../changes/releases.js';
import { Client } from '../client/client.js';
import { Connection } from '../client/connection.js';
import { loadKubeconfig, ownNamespace } from '../client/kubeconfig.js';
import type { Rate } from '../client/rate-limiter.js';
import { Reader } from '../client/reader.js';
import { Requester } from '../client/requester.js';
import type { Settings } from '../flags/settings.js';
import { Lease } from '../kinds/cluster.js';
import { Shadow } from '../shadow/shadow.js';
import type { Clock } from '../support/clock.js';
import type { Instruments } from '../support/instruments.js';
import type { Metrics } from '../support/metrics.js';
import type { Controller } from '../manager/controller.js';
import { leaseOf } from '../election/election-flags.js';
import { reportFailingKeys } from '../manager/failure-metrics.js';
import type { FeatureGates } from '../manager/gates.js';
import { Manager } from '../manager/manager.js';
import { makePlan, type Plan } from '../manager/plan.js';
import { connectionFlags, contextFlags, type ProgramFlags, shadowFlags } from './program-flags.js';
import { operatorFlags } from './operator-flags.js';
import type { Program } from './program.js';
import { behaviourOf } from './releases/behaviour.js';
import { FollowedRelease } from './releases/followed-release.js';
import { releaseFlags } from './releases/release.js';
import { reportGates, withRelease } from './releases/report.js';
import { ServerRelease } from './releases/server-release.js';
import { watchedNamespaces } from './watched-namespaces.js';

// client-go's own, which it takes when the flags are zero.
const FALLBACK_RATE = { perSecond: 5, burst: 10 };

type KubeconfigSource = Parameters<typeof loadKubeconfig>[0];

interface SessionParts<Shared> {
  readonly program: Program<Shared>;
  readonly flags: ProgramFlags;
  readonly settings: Settings;
  readonly instruments: Instruments;
  readonly controllerClock: Clock;
  readonly signal: AbortSignal;
  readonly onMissingRight?: (message: string) => void;
}

/** One run of a program: makes each of its parts when first asked, and closes them all. */
export class Session<Shared> {
  readonly parts: SessionParts<Shared>;
  readonly component: string;
  /** Only for the manager itself, under `--shadow`. It outlasts a change of release. */
  readonly shadow: Shadow | undefined;
  /** The controllers that `prepare` has added. */
  readonly added: Controller<Shared>[] = [];
  readonly #cleanUps: (() => void)[] = [];
  /** Aborts when the program is told to stop, or ends. */
  readonly #open: AbortSignal;
  #release: FollowedRelease | undefined;
  #connection: Promise<Connection> | undefined;
  #shared: Promise<Shared> | undefined;

  constructor(parts: SessionParts<Shared>) {
    this.parts = parts;
    this.component = parts.program.component ?? parts.program.name;
    const { flags, settings, instruments, controllerClock: clock } = parts;
    const given = flags.canShadow && !flags.command ? settings.of(shadowFlags) : undefined;
    if (given?.shadow)
      this.shadow = new Shadow(given['shadow-patience'], { ...instruments, clock });
    const closed = new AbortController();
    this.onExit(() => closed.abort());
    this.#open = AbortSignal.any([parts.signal, closed.signal]);
    setMaxListeners(0, this.#open);
  }

  get userAgent(): string {
    const { name, version } = this.parts.program;
    return `${this.component}/v${version} (${name})`;
  }

  get rate(): Rate {
    const flags = this.parts.settings.of(connectionFlags);
    return {
      perSecond: flags['kube-api-qps'] || FALLBACK_RATE.perSecond,
      burst: flags['kube-api-burst'] || FALLBACK_RATE.burst,
    };
  }

  /** Reads the kubeconfig, and sends nothing yet. */
  connection(): Promise<Connection> {
    return (this.#connection ??= this.#connect());
  }

  async #connect(): Promise<Connection> {
    const { program, settings, flags, instruments } = this.parts;
    const { kubeconfig: path, master } = settings.of(connectionFlags);
    const takesContext = flags.all.context === contextFlags.context;
    const connection = await this.#connectWith({
      flagName: 'kubeconfig',
      path,
      server: master || undefined,
      context: takesContext ? settings.of(contextFlags).context : undefined,
      byHand: flags.command !== undefined || program.operator !== undefined,
    });
    if (program.operator)
      settings.imply({ 'leader-elect-resource-namespace': ownNamespace(connection.server) });
    if (flags.command) {
      const { url, context } = connection.server;
      instruments.log[flags.command.makesChanges ? 'warn' : 'info']('Using cluster', {
        server: url.origin + url.pathname.replace(/\/$/, ''),
        context: context?.name,
        kubeconfig: context?.file,
      });
    }
    return connection;
  }

  async #connectWith(source: KubeconfigSource): Promise<Connection> {
    const { program, flags, instruments, onMissingRight } = this.parts;
    const server = await loadKubeconfig(source, instruments);
    // A command runs with a person's rights, which no manifest gives.
    const operator = flags.command ? undefined : program.operator;
    const connection =
      operator?.connect(server, instruments, onMissingRight) ?? new Connection(server, instruments);
    this.onExit(() => connection.close());
    return connection;
  }

  async requester(purpose: string): Promise<Requester> {
    return new Requester(await this.connection(), {
      userAgent: `${this.userAgent}/${purpose}`,
      rate: this.rate,
    });
  }

  /** For changes that are no reconcile's. They pass the gate, but need no Lease. */
  client(requester: Requester, purpose: string, signal: AbortSignal): Client {
    const { log, metrics } = this.parts.instruments;
    const gate = new Gate({ record: recorder(metrics, purpose), log, signal });
    return new Client({ requester, signal, gate });
  }

  /** For another kubeconfig than the program's own. */
  async requesterWith(source: KubeconfigSource): Promise<Requester> {
    const { userAgent, rate } = this;
    return new Requester(await this.#connectWith(source), { userAgent, rate });
  }

  shared(): Promise<Shared> {
    const { program, settings, instruments, controllerClock: clock, signal } = this.parts;
    const { command } = this.parts.flags;
    const connect = async (): Promise<Reader> =>
      new Reader({ requester: await this.requester('prepare'), signal });
    const prepare = async (): Promise<Shared> =>
      (await program.prepare?.({
        ...instruments,
        clock,
        flags: settings.of(program.flags ?? {}),
        signal,
        ...(command && !command.makesChanges && { connect }),
        addController: (controller) => this.added.push(controller),
        onExit: (cleanUp) => this.onExit(cleanUp),
      })) as Shared;
    return (this.#shared ??= prepare());
  }

  /** Absent for a program that follows no release. It has asked the API server nothing yet. */
  async release(): Promise<FollowedRelease | undefined> {
    const { program, flags, settings, instruments } = this.parts;
    if (!flags.releases) return undefined;
    const connection = await this.connection();
    return (this.#release ??= new FollowedRelease({
      table: flags.releases,
      emulated: settings.of(releaseFlags)['emulated-version'],
      named: this.#namedGates,
      server: new ServerRelease(connection, `${this.userAgent}/version`),
      ownVersion: program.version,
      instruments,
      signal: this.#open,
    }));
  }

  /** The gates as far as the flags tell, without the API server. */
  get gatesUnasked(): FeatureGates {
    const { flags, settings } = this.parts;
    const known = { server: undefined, emulated: settings.of(releaseFlags)['emulated-version'] };
    const named = this.#namedGates;
    return flags.releases ? behaviourOf(flags.releases, known, named).gates : named;
  }

  get #namedGates(): FeatureGates {
    return this.parts.settings.of(this.parts.flags.selection)['feature-gates'];
  }

  async plan(): Promise<Plan> {
    const release = await this.release();
    await release?.ask();
    const manager = await this.manager(this.#open);
    release?.assertAnswered();
    const plan = await makePlan(manager, this.parts.signal);
    return release ? withRelease(plan, release.known) : plan;
  }

  /** Sets the controllers up for the release of this moment. `closed` ends their metrics and holds. */
  async manager(closed: AbortSignal): Promise<Manager> {
    const { program, flags, settings, instruments, controllerClock: clock } = this.parts;
    const behaviour = this.#release?.behaviour;
    const gates = behaviour?.gates ?? this.#namedGates;
    const metrics = instruments.metrics.until(closed);
    settings.useDefaults(behaviour?.flagDefaults ?? {});
    if (behaviour) reportGates(behaviour, metrics);
    const { apiVersion, kind } = Lease;
    const watched = program.operator
      ? await watchedNamespaces(
          settings.of(operatorFlags),
          await this.requester('namespaces'),
          closed,
        )
      : {};
    if (watched.names)
      instruments.log.info('Watching some namespaces', { namespaces: watched.names });
    const manager = new Manager({
      connection: await this.connection(),
      settings,
      gates,
      keptOff: behaviour?.keptOff,
      waitsForKinds: behaviour !== undefined,
      // Upstream's controllers get another try from their own writes, however long their back-off.
      pacesEchoes: behaviour === undefined,
      brakes: await this.#brakes(metrics, closed),
      lease: { apiVersion, kind, ...leaseOf(settings.of(flags.election)) },
      selected: settings.of(flags.selection).controllers,
      userAgent: this.userAgent,
      rate: this.rate,
      useServiceAccounts: settings.of(connectionFlags)['use-service-account-credentials'],
      shadow: this.shadow,
      namespaces: watched.names,
      outdated: watched.outdated,
      clock,
      metrics,
    });
    reportFailingKeys(manager, metrics);
    const shared = await this.shared();
    for (const controller of program.controllers) await manager.add(controller, shared);
    for (const controller of this.added) await manager.add(controller, shared, true);
    for (const gate of gates.unheeded) instruments.log.warn('Feature gate has no effect', { gate });
    return manager;
  }

  async #brakes(metrics: Metrics, closed: AbortSignal): Promise<Brakes> {
    const { flags, settings, instruments, controllerClock: clock, signal } = this.parts;
    const election = settings.of(flags.election);
    const releases =
      flags.command || this.shadow
        ? undefined
        : new LeaseReleases(await this.requester('held-changes'), {
            lease: leaseOf(election),
            mayCreate: !election['leader-elect'],
            signal: AbortSignal.any([signal, closed]),
          });
    const limits = settings.of(flags.selection)['removal-limits'];
    return new Brakes(limits, { ...instruments, clock, metrics }, releases);
  }

  onExit(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  close(): void {
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) cleanUp();
  }
}
