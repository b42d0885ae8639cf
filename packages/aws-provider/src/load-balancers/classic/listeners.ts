import {
  CreateLoadBalancerListenersCommand,
  DeleteLoadBalancerListenersCommand,
  type Listener,
  type ListenerDescription,
  SetLoadBalancerListenerSSLCertificateCommand,
} from '@aws-sdk/client-elastic-load-balancing';
import { AwsError } from '../../clients/errors.js';
import { DENIED } from '../../clients/optional-actions.js';
import type { ClassicModel } from '../model/classic.js';
import { portNotClosed } from '../model/ports.js';
import type { Sync } from '../sync.js';
import { policiesStep } from './diff.js';
import {
  diffListeners,
  type Exchange,
  isCertificateOnly,
  isSame,
  listenersIn,
  listenerText,
  liveSurplus,
  strandedListeners,
  surplusListeners,
  trialListener,
} from './listener-diff.js';

/** A classic ELB's listeners, as they are after each change. */
export class Listeners {
  constructor(
    private readonly sync: Sync,
    private readonly model: ClassicModel,
    public descriptions: ListenerDescription[],
  ) {}

  get current(): Listener[] {
    return listenersIn(this.descriptions);
  }

  /** Each listener fails alone. `isOpen` says whether clients can reach the ports that are new. */
  async converge(isOpen: boolean): Promise<void> {
    const { sync, model } = this;
    const { added, exchanges } = diffListeners(model.listeners, this.current);
    await sync.part(() => sync.applyEach(added, (some) => this.#create(some)));
    const live = liveSurplus(model, this.current);
    for (const exchange of exchanges) {
      if (isOpen || !exchange.old.some((old) => live.includes(old)))
        await sync.part(() => this.#exchange(exchange));
    }
    // A certificate that AWS refuses must not keep a port on a node port that is gone.
    for (const exchange of strandedListeners(model, this.current))
      await sync.part(() => this.#exchange(exchange));

    const hasSuccessor = ({ InstancePort }: Listener): boolean =>
      model.listeners.some(
        (next) =>
          next.InstancePort === InstancePort && this.current.some((found) => isSame(found, next)),
      );
    const dropped = surplusListeners(model, this.current).filter(
      (old) => !live.includes(old) || (isOpen && hasSuccessor(old)),
    );
    for (const old of liveSurplus(model, this.current))
      if (!dropped.includes(old)) sync.unapplied.push(portNotClosed(old.LoadBalancerPort));
    if (dropped.length > 0) await sync.part(() => this.#delete(dropped));
  }

  async #exchange(exchange: Exchange): Promise<void> {
    const { old, next } = exchange;
    if (isCertificateOnly(exchange) && (await this.#swapCertificate(exchange))) return;
    for (const listener of next) {
      const trial = trialListener(listener, this.model, this.current);
      if (trial) await this.#create([trial]);
    }
    const former = this.descriptions.filter(({ Listener }) => Listener && old.includes(Listener));
    await this.#delete(old);
    try {
      await this.#create(next);
    } catch (error) {
      if (error instanceof AwsError) await this.#create(old);
      throw error;
    } finally {
      await this.#restorePolicies(former);
    }
  }

  /** A new listener has AWS's default policy. The one that the Service names follows later. */
  async #restorePolicies(former: readonly ListenerDescription[]): Promise<void> {
    for (const { Listener: old, PolicyNames = [] } of former) {
      const heir = this.descriptions.find(
        ({ Listener: next, PolicyNames: has }) =>
          !has &&
          next?.LoadBalancerPort === old?.LoadBalancerPort &&
          next?.Protocol?.toUpperCase() === old?.Protocol?.toUpperCase(),
      );
      if (!heir || PolicyNames.length === 0) continue;
      const step = policiesStep(this.model.name, heir, PolicyNames);
      if (await this.sync.succeeds(() => this.sync.apply(step))) heir.PolicyNames = PolicyNames;
    }
  }

  /** Keeps the connections, if the role may do it. */
  async #swapCertificate({ old: [old], next: [next] }: Exchange): Promise<boolean> {
    const { name } = this.model;
    const [LoadBalancerPort, SSLCertificateId] = [next?.LoadBalancerPort, next?.SSLCertificateId];
    const outcome = await this.sync.cloud.optional.attemptOne(
      'elasticloadbalancing:SetLoadBalancerListenerSSLCertificate',
      'changing certificates without recreating listeners',
      () =>
        this.sync.apply({
          action: 'update',
          resource: 'listener certificate',
          name: `${name}:${LoadBalancerPort ?? ''}`,
          before: old?.SSLCertificateId,
          after: SSLCertificateId,
          api: 'elb',
          command: new SetLoadBalancerListenerSSLCertificateCommand({
            LoadBalancerName: name,
            LoadBalancerPort,
            SSLCertificateId,
          }),
        }),
    );
    if (outcome === DENIED) return false;
    this.descriptions = this.descriptions.map((found) =>
      found.Listener === old ? { ...found, Listener: next } : found,
    );
    return true;
  }

  async #create(listeners: readonly Listener[]): Promise<void> {
    const { name } = this.model;
    const input = { LoadBalancerName: name, Listeners: [...listeners] };
    const command = new CreateLoadBalancerListenersCommand(input);
    const after = listeners.map(listenerText);
    await this.sync.apply({
      action: 'create',
      resource: 'listeners',
      name,
      after,
      api: 'elb',
      command,
    });
    this.descriptions = [...this.descriptions, ...listeners.map((Listener) => ({ Listener }))];
  }

  async #delete(listeners: readonly Listener[]): Promise<void> {
    const { name } = this.model;
    const command = new DeleteLoadBalancerListenersCommand({
      LoadBalancerName: name,
      LoadBalancerPorts: listeners.flatMap((listener) => listener.LoadBalancerPort ?? []),
    });
    const before = listeners.map(listenerText);
    await this.sync.apply({
      action: 'delete',
      resource: 'listeners',
      name,
      before,
      api: 'elb',
      command,
    });
    this.descriptions = this.descriptions.filter(
      ({ Listener }) => !Listener || !listeners.includes(Listener),
    );
  }
}
