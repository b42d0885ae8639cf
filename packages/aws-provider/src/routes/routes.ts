import {
  CreateRouteCommand,
  DeleteRouteCommand,
  type Route as Ec2Route,
  ModifyInstanceAttributeCommand,
  type RouteTable,
} from '@aws-sdk/client-ec2';
import {
  type Call,
  CloudError,
  type CloudNode,
  type Route,
  type Routes,
} from '@outtree/cloud-provider-api';
import type { Outcome } from '../clients/api.js';
import { type Read, sharedRead } from '../clients/batcher.js';
import { AwsError, hasCode } from '../clients/errors.js';
import type { Cloud } from '../cloud.js';
import { type InstanceStore, MAX_AGE_MS } from '../instances/instance-store.js';
import type { Instance } from '../instances/instance.js';
import type { Locator } from '../instances/locate.js';
import { referenceOf } from '../instances/node-reference.js';
import { machineRoutesIn, routesAnyOf } from './coverage.js';
import { isStillUnwanted, toMachineRoute } from './machine-routes.js';
import { findPodRouteTables } from './route-table.js';

export const IP_FAMILIES = ['IPv4'] as const;

interface Refusal {
  readonly table: RouteTable;
  readonly error: unknown;
}

export class AwsRoutes implements Routes {
  readonly ipFamilies = IP_FAMILIES;
  /** Rejects without a table, so what they lack is absent for credentials that see the VPC. */
  readonly #readTables: Read<RouteTable[]>;
  /** The instances of the Nodes that were last listed, and their subnets once those are needed. */
  #machines: { readonly ids: readonly string[]; subnetIds?: Promise<string[]> } = { ids: [] };
  /** Routes whose deletion the host only listed, and which a later `create` takes as free. */
  readonly #listedAsDeleted = new Set<string>();

  constructor(
    private readonly cloud: Cloud,
    private readonly store: InstanceStore,
    private readonly locator: Locator,
  ) {
    this.#readTables = sharedRead(cloud.clock, (signal) => findPodRouteTables(cloud, signal));
  }

  async list(nodes: readonly CloudNode[], { signal }: Call): Promise<Route[]> {
    const references = nodes.map((node) => ({ ...referenceOf(node), node: node.metadata.name }));
    const byId = new Map(references.flatMap((ref) => (ref.kind === 'id' ? [[ref.id, ref]] : [])));
    const named = references.filter((reference) => reference.kind === 'name');

    const nodeOf = async (id: string): Promise<string | undefined> => {
      if (byId.has(id) || named.length === 0 || !id.startsWith('i-')) return byId.get(id)?.node;
      const { privateDnsName, privateIp = '' } =
        (await this.cloud.witness.trust(() => this.store.byId(id, MAX_AGE_MS, signal), signal)) ??
        {};
      const match =
        named.find(({ name }) => name === privateDnsName) ??
        named.find(({ ips }) => ips.includes(privateIp));
      return match?.node;
    };
    const tables = await this.#readTables(signal);
    const routes = await Promise.all(
      machineRoutesIn(tables).map(async (route) => ({
        ...route,
        nodeName: await nodeOf(route.target),
      })),
    );
    const routed = routes.flatMap(({ nodeName, target }) => (nodeName ? [target] : []));
    this.#machines = { ids: [...new Set([...byId.keys(), ...routed])] };
    const isForeign = await Promise.all(
      routes.map((each) => this.#isForeign(each, tables, signal)),
    );
    return routes.filter((_, index) => !isForeign[index]);
  }

  /**
   * One of several tables may have its tag by mistake, and hold the routes of another cluster with
   * the same pod range. No Node then uses it, and their instances lack our tag.
   */
  async #isForeign(
    { nodeName, target = '', table: tableId }: Route,
    tables: readonly RouteTable[],
    signal: AbortSignal,
  ): Promise<boolean> {
    const table = tables.find(({ RouteTableId }) => RouteTableId === tableId);
    if (nodeName || !table || tables.length === 1 || !target.startsWith('i-')) return false;
    const { witness, cluster } = this.cloud;
    const instance = await witness.trust(() => this.store.byId(target, MAX_AGE_MS, signal), signal);
    if (!instance || cluster.includes(instance.tags)) return false;
    return !routesAnyOf(table, tables, await this.#nodeSubnets(signal));
  }

  /** Tries every table, and rejects if the Node is then out of some Node's reach. */
  async create(node: CloudNode, destinationCidr: string, call: Call): Promise<void> {
    const [instance, tables] = await Promise.all([
      this.locator.require(node, call, 0),
      this.#readTables(call.signal),
    ]);
    let forwarding: Promise<void> | undefined;
    const refusals: Refusal[] = [];
    for (const table of tables) {
      // A route to a stopped instance is a blackhole, and works again when the instance starts.
      if (routeTo(table, destinationCidr)?.InstanceId === instance.id) continue;
      try {
        await this.#makeWay(table, destinationCidr, call);
        await (forwarding ??= this.#allowForwarding(instance, call));
        await this.#add(table, destinationCidr, instance, call);
      } catch (error) {
        refusals.push({ table, error });
      }
    }
    if (refusals.length === 0) return;

    const causes = explain(refusals);
    if (refusals.length === tables.length) throw new CloudError(causes);
    // A rejection takes the Node out of scheduling, which a table that no Node uses must not do.
    const subnetIds = [instance.subnetId ?? '', ...(await this.#nodeSubnets(call.signal))];
    if (refusals.some(({ table }) => routesAnyOf(table, tables, subnetIds)))
      throw new CloudError(causes);
    const message = `Every Node can reach ${destinationCidr}, but other subnets cannot: ${causes}`;
    call.warn({ reason: 'FailedToCreateRoute', message });
  }

  async delete(route: Route, call: Call): Promise<void> {
    for (const table of await this.#readTables(call.signal)) {
      if (route.table && route.table !== table.RouteTableId) continue;
      const existing = routeTo(table, route.destinationCidr);
      if (!existing || !isStillUnwanted(route, existing)) continue;
      const { performed } = await this.#remove(table, existing, call);
      if (!performed) this.#listedAsDeleted.add(keyOf(table, route.destinationCidr));
    }
  }

  async #makeWay(table: RouteTable, cidr: string, call: Call): Promise<void> {
    const existing = routeTo(table, cidr);
    if (this.#listedAsDeleted.delete(keyOf(table, cidr)) || !existing) return;
    if (existing.State !== 'blackhole') throw conflict(cidr);
    await this.#remove(table, existing, call);
  }

  async #add(
    { RouteTableId }: RouteTable,
    cidr: string,
    { id }: Instance,
    call: Call,
  ): Promise<void> {
    const after = { table: RouteTableId, target: id };
    try {
      await this.cloud.clients.ec2.change(
        call,
        { action: 'create', resource: 'route', name: cidr, after },
        new CreateRouteCommand({ RouteTableId, DestinationCidrBlock: cidr, InstanceId: id }),
      );
    } catch (error) {
      if (!hasCode(error, 'RouteAlreadyExists')) throw error;
      const tables = await this.#readTables(call.signal);
      const table = tables.find((each) => each.RouteTableId === RouteTableId);
      if (routeTo(table ?? {}, cidr)?.InstanceId !== id) throw conflict(cidr);
    }
  }

  #nodeSubnets(signal: AbortSignal): Promise<string[]> {
    const { ids } = this.#machines;
    return (this.#machines.subnetIds ??= Promise.all(
      ids.map((id) => this.store.byId(id, MAX_AGE_MS, signal)),
    ).then((found) => [...new Set(found.flatMap((instance) => instance?.subnetId ?? []))]));
  }

  #remove({ RouteTableId }: RouteTable, route: Ec2Route, call: Call): Promise<Outcome<unknown>> {
    const { DestinationCidrBlock = '', State } = route;
    const before = { table: RouteTableId, target: toMachineRoute(route)[0]?.target, state: State };
    return this.cloud.clients.ec2.change(
      call,
      { action: 'delete', resource: 'route', name: DestinationCidrBlock, before },
      new DeleteRouteCommand({ RouteTableId, DestinationCidrBlock }),
      ['InvalidRoute.NotFound'],
    );
  }

  async #allowForwarding({ id, checksSourceAndDestination }: Instance, call: Call): Promise<void> {
    if (!checksSourceAndDestination) return;
    const input = { InstanceId: id, SourceDestCheck: { Value: false } };
    const [before, after] = [{ sourceDestCheck: true }, { sourceDestCheck: false }];
    await this.cloud.clients.ec2.change(
      call,
      { action: 'update', resource: 'instance', name: id, before, after },
      new ModifyInstanceAttributeCommand(input),
    );
  }
}

function routeTo(table: RouteTable, cidr: string): Ec2Route | undefined {
  return table.Routes?.find((route) => route.DestinationCidrBlock === cidr);
}

function keyOf({ RouteTableId = '' }: RouteTable, cidr: string): string {
  return `${RouteTableId} ${cidr}`;
}

function conflict(cidr: string): CloudError {
  return new CloudError(`it already sends ${cidr} elsewhere; delete that route if it is stale`);
}

/** Names each table. Throws an error that is the host's own, such as a hold, as it is. */
function explain(refusals: readonly Refusal[]): string {
  const causes = refusals.map(({ table: { RouteTableId = '' }, error }) => {
    if (!(error instanceof AwsError || error instanceof CloudError)) throw error;
    return `route table ${RouteTableId}: ${error.message}`;
  });
  return causes.join('; ');
}
