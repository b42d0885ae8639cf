import { Brakes } from '../changes/brakes.js';
import { LeaseReleases } from '../changes/releases.js';
import { Connection } from '../client/connection.js';
import { loadKubeconfig } from '../client/kubeconfig.js';
import type { Rate } from '../client/rate-limiter.js';
import { Requester } from '../client/requester.js';
import type { Settings } from '../flags/settings.js';
import { Lease } from '../kinds/cluster.js';
import type { Clock } from '../support/clock.js';
import type { Instruments } from '../support/instruments.js';
import type { Controller } from '../manager/controller.js';
import { leaseOf } from '../election/election-flags.js';
import { Manager } from '../manager/manager.js';
import { connectionFlags, contextFlags, type ProgramFlags } from './program-flags.js';
import type { Program } from './program.js';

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
}

/** One run of a program: makes each of its parts when first asked, and closes them all. */
export class Session<Shared> {
  readonly parts: SessionParts<Shared>;
  readonly component: string;
  readonly #added: Controller<Shared>[] = [];
  readonly #cleanUps: (() => void)[] = [];
  #connection: Promise<Connection> | undefined;
  #shared: Promise<Shared> | undefined;

  constructor(parts: SessionParts<Shared>) {
    this.parts = parts;
    this.component = parts.program.component ?? parts.program.name;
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
    const { settings, flags, instruments } = this.parts;
    const { kubeconfig: path, master } = settings.of(connectionFlags);
    const takesContext = flags.all.context === contextFlags.context;
    const connection = await this.#connectWith({
      flagName: 'kubeconfig',
      path,
      server: master || undefined,
      context: takesContext ? settings.of(contextFlags).context : undefined,
      byHand: flags.command !== undefined,
    });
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
    const { instruments } = this.parts;
    const connection = new Connection(await loadKubeconfig(source, instruments), instruments);
    this.onExit(() => connection.close());
    return connection;
  }

  async requester(purpose: string): Promise<Requester> {
    return new Requester(await this.connection(), {
      userAgent: `${this.userAgent}/${purpose}`,
      rate: this.rate,
    });
  }

  /** For another kubeconfig than the program's own. */
  async requesterWith(source: KubeconfigSource): Promise<Requester> {
    const { userAgent, rate } = this;
    return new Requester(await this.#connectWith(source), { userAgent, rate });
  }

  shared(): Promise<Shared> {
    const { program, settings, instruments, controllerClock: clock, signal } = this.parts;
    const prepare = async (): Promise<Shared> =>
      (await program.prepare?.({
        ...instruments,
        clock,
        flags: settings.of(program.flags ?? {}),
        signal,
        addController: (controller) => this.#added.push(controller),
        onExit: (cleanUp) => this.onExit(cleanUp),
      })) as Shared;
    return (this.#shared ??= prepare());
  }

  async manager(): Promise<Manager> {
    const { program, flags, settings, controllerClock: clock } = this.parts;
    const { controllers: selected, 'feature-gates': gates } = settings.of(flags.selection);
    const { apiVersion, kind } = Lease;
    const manager = new Manager({
      connection: await this.connection(),
      settings,
      gates,
      brakes: await this.#brakes(),
      lease: { apiVersion, kind, ...leaseOf(settings.of(flags.election)) },
      selected,
      userAgent: this.userAgent,
      rate: this.rate,
      useServiceAccounts: settings.of(connectionFlags)['use-service-account-credentials'],
      clock,
    });
    const shared = await this.shared();
    for (const controller of program.controllers) await manager.add(controller, shared);
    for (const controller of this.#added) await manager.add(controller, shared, true);
    for (const gate of gates.unheeded)
      this.parts.instruments.log.warn('Feature gate has no effect', { gate });
    return manager;
  }

  async #brakes(): Promise<Brakes> {
    const { flags, settings, instruments, controllerClock: clock, signal } = this.parts;
    const election = settings.of(flags.election);
    const closed = new AbortController();
    this.onExit(() => closed.abort());
    const releases = flags.command
      ? undefined
      : new LeaseReleases(await this.requester('held-changes'), {
          lease: leaseOf(election),
          mayCreate: !election['leader-elect'],
          signal: AbortSignal.any([signal, closed.signal]),
        });
    const limits = settings.of(flags.selection)['removal-limits'];
    return new Brakes(limits, { ...instruments, clock }, releases);
  }

  onExit(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  close(): void {
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) cleanUp();
  }
}
