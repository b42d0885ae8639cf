import { DescribeSecurityGroupsCommand, DescribeSubnetsCommand } from '@aws-sdk/client-ec2';
import {
  DescribeLoadBalancersCommand as DescribeClassicCommand,
  type LoadBalancerDescription,
} from '@aws-sdk/client-elastic-load-balancing';
import {
  DescribeLoadBalancersCommand,
  DescribeTargetGroupsCommand,
  type LoadBalancer,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Clock } from '../clock.js';
import { filters } from '../clients/filters.js';
import { Turns } from '../clients/turns.js';
import type { Cloud } from '../cloud.js';
import { describeRouteTables } from '../routes/route-table.js';
import { type Group, type Rule, ruleText, toGroup } from './groups/rules.js';
import { KnownNodes } from './known-nodes.js';
import { type Listing, listing } from './listing.js';
import { RecentEdits, VISIBLE_WITHIN_MS } from './recent-edits.js';
import { type Subnet, toSubnet } from './subnets.js';
import { TagReader } from './tag-reader.js';

const ELB_PAGE_SIZE = 400;

/**
 * The lists that all Services read. They are read whole, because one request then serves every
 * caller, and because ELB fails a request for several names when one of them does not exist.
 */
export class Account {
  readonly classic: Listing<LoadBalancerDescription>;
  /** With the application and gateway load balancers, which may use the same security groups. */
  readonly network: Listing<LoadBalancer>;
  readonly targetGroups: Listing<TargetGroup>;
  readonly groups: Listing<Group>;
  readonly subnets: Listing<Subnet>;
  readonly tags: TagReader;
  /** Held while deciding about a node rule that several load balancers may depend on. */
  readonly sharedRules = new Turns();
  readonly knownNodes = new KnownNodes();
  readonly recentRules = new RecentEdits<Rule>(ruleText);
  readonly recentMembers = new RecentEdits<string>(String);
  /** When each load balancer was deleted. Lists show it for a while yet, and we leave it out. */
  readonly #deletedAt = new Map<string, number>();
  readonly #clock: Clock;

  constructor(cloud: Cloud) {
    const { clock, vpcId, fallbackSubnetId } = cloud;
    const { ec2, elb, elbv2 } = cloud.clients;
    const inVpc = { 'vpc-id': vpcId };
    const ec2Page = { Filters: filters(inVpc), MaxResults: 1000 };
    this.#clock = clock;
    this.tags = new TagReader(cloud);
    const classic = listing(clock, (signal) =>
      elb.list(
        (Marker) => new DescribeClassicCommand({ Marker, PageSize: ELB_PAGE_SIZE }),
        (page) => page.LoadBalancerDescriptions,
        signal,
      ),
    );
    const network = listing(clock, (signal) =>
      elbv2.list(
        (Marker) => new DescribeLoadBalancersCommand({ Marker, PageSize: ELB_PAGE_SIZE }),
        (page) => page.LoadBalancers,
        signal,
      ),
    );
    this.classic = async (since, signal) => this.#withoutDeleted(await classic(since, signal));
    this.network = async (since, signal) => this.#withoutDeleted(await network(since, signal));
    this.targetGroups = listing(clock, (signal) =>
      elbv2.list(
        (Marker) => new DescribeTargetGroupsCommand({ Marker, PageSize: ELB_PAGE_SIZE }),
        (page) => page.TargetGroups,
        signal,
      ),
    );
    const groups = listing(clock, (signal) =>
      ec2.list(
        (NextToken) => new DescribeSecurityGroupsCommand({ ...ec2Page, NextToken }),
        (page) => page.SecurityGroups?.map(toGroup),
        signal,
      ),
    );
    this.groups = async (since, signal) => {
      const [listed, now] = [await groups(since, signal), clock.monotonic()];
      return listed.map((group) => {
        const belief = this.recentRules.believe(group.id, group.rules, now);
        if (belief.certain === group.rules) return group;
        return { ...group, rules: belief.possible, certainRules: belief.certain };
      });
    };
    this.subnets = listing(clock, async (signal) => {
      const tables = await describeRouteTables(ec2, inVpc, signal);
      return ec2.list(
        (NextToken) => new DescribeSubnetsCommand({ ...ec2Page, NextToken }),
        (page) => page.Subnets?.map((subnet) => toSubnet(subnet, tables, fallbackSubnetId)),
        signal,
      );
    });
  }

  /** What a new list shows of this kind of resource, if it is one that has a list. */
  async namesOf(
    resource: string,
    signal: AbortSignal,
  ): Promise<(string | undefined)[] | undefined> {
    switch (resource) {
      case 'classic load balancer':
        return (await this.classic(Infinity, signal)).map((found) => found.LoadBalancerName);
      case 'network load balancer':
        return (await this.network(Infinity, signal)).map((found) => found.LoadBalancerName);
      case 'target group':
        return (await this.targetGroups(Infinity, signal)).map((found) => found.TargetGroupName);
      case 'security group':
        return (await this.groups(Infinity, signal)).map(({ name }) => name);
      default:
        return undefined;
    }
  }

  noteDeleted(found: Described): void {
    this.#deletedAt.set(identityOf(found), this.#clock.monotonic());
  }

  #withoutDeleted<T extends Described>(all: readonly T[]): readonly T[] {
    for (const [identity, at] of this.#deletedAt)
      if (this.#clock.monotonic() - at >= VISIBLE_WITHIN_MS) this.#deletedAt.delete(identity);
    if (this.#deletedAt.size === 0) return all;
    return all.filter((found) => !this.#deletedAt.has(identityOf(found)));
  }
}

export type Described = LoadBalancerDescription | LoadBalancer;

/** A successor has the same name. */
function identityOf({ DNSName, CreatedTime }: Described): string {
  return JSON.stringify([DNSName, CreatedTime]);
}
