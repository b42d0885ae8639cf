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
import { hasCode } from '../clients/errors.js';
import type { Cloud } from '../cloud.js';
import { type InstanceStore, MAX_AGE_MS } from '../instances/instance-store.js';
import type { Instance } from '../instances/instance.js';
import type { Locator } from '../instances/locate.js';
import { referenceOf } from '../instances/node-reference.js';
import { isStillUnwanted, toMachineRoute } from './machine-routes.js';
import { findPodRouteTable } from './route-table.js';

export const IP_FAMILIES = ['IPv4'] as const;

export class AwsRoutes implements Routes {
  readonly ipFamilies = IP_FAMILIES;
  /** Rejects without the table, so what it lacks is absent for credentials that see the VPC. */
  readonly #readTable: Read<RouteTable>;
  /** Destinations whose deletion the host only listed, and which a later `create` takes as free. */
  readonly #listedAsDeleted = new Set<string>();

  constructor(
    private readonly cloud: Cloud,
    private readonly store: InstanceStore,
    private readonly locator: Locator,
  ) {
    this.#readTable = sharedRead(cloud.clock, (signal) => findPodRouteTable(cloud, signal));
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
    const routes = (await this.#readTable(signal)).Routes?.flatMap(toMachineRoute) ?? [];
    return Promise.all(
      routes.map(async (route) => ({ ...route, nodeName: await nodeOf(route.target) })),
    );
  }

  async create(node: CloudNode, destinationCidr: string, call: Call): Promise<void> {
    const [instance, table] = await Promise.all([
      this.locator.require(node, call, 0),
      this.#readTable(call.signal),
    ]);
    const existing = routeTo(table, destinationCidr);
    // A route to a stopped instance is a blackhole, and works again when the instance starts.
    if (existing?.InstanceId === instance.id) return;
    if (!this.#listedAsDeleted.delete(destinationCidr) && existing) {
      if (existing.State !== 'blackhole') throw conflict(table, destinationCidr);
      await this.#remove(table, existing, call);
    }
    await this.#allowForwarding(instance, call);

    const input = {
      RouteTableId: table.RouteTableId,
      DestinationCidrBlock: destinationCidr,
      InstanceId: instance.id,
    };
    const after = { table: table.RouteTableId, target: instance.id };
    try {
      await this.cloud.clients.ec2.change(
        call,
        { action: 'create', resource: 'route', name: destinationCidr, after },
        new CreateRouteCommand(input),
      );
    } catch (error) {
      if (!hasCode(error, 'RouteAlreadyExists')) throw error;
      const winner = routeTo(await this.#readTable(call.signal), destinationCidr);
      if (winner?.InstanceId !== instance.id) throw conflict(table, destinationCidr);
    }
  }

  async delete(route: Route, call: Call): Promise<void> {
    const table = await this.#readTable(call.signal);
    const existing = routeTo(table, route.destinationCidr);
    if (!existing || !isStillUnwanted(route, existing)) return;
    const { performed } = await this.#remove(table, existing, call);
    if (!performed) this.#listedAsDeleted.add(route.destinationCidr);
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

function conflict({ RouteTableId = '' }: RouteTable, cidr: string): CloudError {
  return new CloudError(
    `route table ${RouteTableId} already sends ${cidr} elsewhere; delete that route if it is stale`,
  );
}
