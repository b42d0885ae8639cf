import {
  afterSuccess,
  elementsWith,
  type Layer,
  onActions,
  strings,
  textOf,
  type Xml,
} from '../protocol.js';
import type { Rule } from '../rules.js';

export interface SubnetFacts {
  readonly id: string;
  readonly vpcId: string;
  readonly zone: string;
  readonly cidr?: string;
  /** The ID of the association of its IPv6 range. */
  ipv6?: string;
  /** Those that no instance owns. */
  interfaces: number;
}

export interface InstanceFacts {
  readonly subnetId?: string;
  readonly vpcId?: string;
  readonly zone?: string;
  state: 'running' | 'stopped' | 'terminated';
}

export interface GroupFacts {
  readonly vpcId?: string;
  rules: readonly Rule[];
}

/** What was made through the proxy, by ID. */
export interface Ec2Facts {
  readonly subnets: Map<string, SubnetFacts>;
  readonly instances: Map<string, InstanceFacts>;
  readonly groups: Map<string, GroupFacts>;
  readonly prefixLists: Map<string, { readonly ipv6: boolean; readonly maxEntries: number }>;
  /** The allocations of Elastic IPs. */
  readonly addresses: Set<string>;
}

export function noEc2Facts(): Ec2Facts {
  return {
    subnets: new Map(),
    instances: new Map(),
    groups: new Map(),
    prefixLists: new Map(),
    addresses: new Set(),
  };
}

export function noteEc2Facts(facts: Ec2Facts): Layer {
  const { subnets, instances, groups, prefixLists, addresses } = facts;
  const become = (state: InstanceFacts['state']): Layer =>
    afterSuccess((params) => {
      for (const id of strings(params, 'InstanceId')) {
        const instance = instances.get(id);
        if (instance) instance.state = state;
      }
    });

  return onActions('ec2', {
    CreateSubnet: afterSuccess(({ VpcId = '', CidrBlock, Ipv6CidrBlock }, reply) => {
      const id = textOf(reply, 'subnetId') ?? '';
      subnets.set(id, {
        id,
        vpcId: VpcId,
        zone: textOf(reply, 'availabilityZone') ?? '',
        cidr: CidrBlock,
        ipv6: Ipv6CidrBlock && textOf(reply, 'associationId'),
        interfaces: 0,
      });
    }),
    AssociateSubnetCidrBlock: afterSuccess(({ SubnetId = '' }, reply) => {
      const subnet = subnets.get(SubnetId);
      if (subnet) subnet.ipv6 = textOf(reply, 'associationId');
    }),
    DisassociateSubnetCidrBlock: afterSuccess(({ AssociationId }) => {
      for (const subnet of subnets.values()) if (subnet.ipv6 === AssociationId) delete subnet.ipv6;
    }),
    DeleteSubnet: afterSuccess(({ SubnetId = '' }) => subnets.delete(SubnetId)),
    CreateNetworkInterface: afterSuccess(({ SubnetId = '' }) => {
      const subnet = subnets.get(SubnetId);
      if (subnet) subnet.interfaces++;
    }),

    RunInstances: afterSuccess((_, reply) => {
      for (const found of elementsWith(reply, 'instanceId')) {
        const { instanceId = '', subnetId, vpcId } = found as Record<string, string | undefined>;
        const zone = (found.placement as Xml).availabilityZone as string;
        instances.set(instanceId, { subnetId, vpcId, zone, state: 'running' });
      }
    }),
    StartInstances: become('running'),
    StopInstances: become('stopped'),
    TerminateInstances: become('terminated'),

    CreateSecurityGroup: afterSuccess(({ VpcId }, reply) =>
      groups.set(textOf(reply, 'groupId') ?? '', { vpcId: VpcId, rules: [] }),
    ),
    DeleteSecurityGroup: afterSuccess(({ GroupId = '' }) => groups.delete(GroupId)),

    CreateManagedPrefixList: afterSuccess(({ AddressFamily, MaxEntries }, reply) =>
      prefixLists.set(textOf(reply, 'prefixListId') ?? '', {
        ipv6: AddressFamily === 'IPv6',
        maxEntries: Number(MaxEntries),
      }),
    ),
    DeleteManagedPrefixList: afterSuccess(({ PrefixListId = '' }) =>
      prefixLists.delete(PrefixListId),
    ),

    AllocateAddress: afterSuccess((_, reply) => addresses.add(textOf(reply, 'allocationId') ?? '')),
    ReleaseAddress: afterSuccess(({ AllocationId = '' }) => addresses.delete(AllocationId)),
  });
}
