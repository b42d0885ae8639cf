import {
  DescribeLoadBalancerAttributesCommand,
  DescribeTargetGroupAttributesCommand,
  type LoadBalancer,
  ModifyLoadBalancerAttributesCommand,
  ModifyTargetGroupAttributesCommand,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { CloudError, type CloudService } from '@outtree/cloud-provider-api';
import { DENIED } from '../../clients/optional-actions.js';
import { fromAwsTags, toAwsTags } from '../../tags.js';
import { PREFIX, ServiceAnnotations } from '../model/annotations.js';
import {
  type Attributes,
  DELETION_PROTECTION,
  PRESERVE_CLIENT_IP,
  UPSTREAMS_TARGET_GROUP_ATTRIBUTES,
} from '../model/network-attributes.js';
import type { NetworkModel } from '../model/network.js';
import type { Step, Sync } from '../sync.js';
import { diffAttributes } from './diff.js';

const INITIAL_ATTRIBUTES = new Map([
  ['load_balancing.cross_zone.enabled', 'false'],
  ['access_logs.s3.enabled', 'false'],
]);

export async function syncAttributes(
  sync: Sync,
  { attributes, moreAttributes: more }: NetworkModel,
  balancer: LoadBalancer,
  isNew: boolean,
): Promise<void> {
  const actual = isNew ? INITIAL_ATTRIBUTES : await readAttributes(sync, balancer);
  const isHeld = !isNew && sync.holdsBack('attributes', diffAttributes(more, actual).length > 0);
  const usual = [...attributes].filter(([key]) => !more.has(key));
  await modify(sync, new Map([...usual, ...(isHeld ? [] : more)]), actual, (some) =>
    sync.apply(balancerStep(balancer, some, actual)),
  );
}

/** Rejects while the NLB has deletion protection, unless an edit of the Service turns that off. */
export async function liftProtection(
  sync: Sync,
  service: CloudService,
  balancer: LoadBalancer,
): Promise<void> {
  const actual = await readAttributes(sync, balancer);
  if (actual.get(DELETION_PROTECTION) !== 'true') return;
  const asked = new ServiceAnnotations(service).pairs('attributes').get(DELETION_PROTECTION);
  if (asked?.toLowerCase() !== 'false' || sync.isDormant('attributes')) {
    throw new CloudError(
      `load balancer ${balancer.LoadBalancerName ?? ''} has deletion protection; edit ${PREFIX}attributes to have ${DELETION_PROTECTION}=false, or turn it off in AWS`,
    );
  }
  await sync.apply(balancerStep(balancer, new Map([[DELETION_PROTECTION, 'false']]), actual));
}

async function readAttributes(
  { cloud, signal }: Sync,
  { LoadBalancerArn }: LoadBalancer,
): Promise<Attributes> {
  const command = new DescribeLoadBalancerAttributesCommand({ LoadBalancerArn });
  const { Attributes: found } = await cloud.clients.elbv2.send(command, signal);
  return new Map([...INITIAL_ATTRIBUTES, ...fromAwsTags(found)]);
}

function balancerStep(
  { LoadBalancerArn, LoadBalancerName = '' }: LoadBalancer,
  wanted: Attributes,
  actual: Attributes,
): Step {
  const input = { LoadBalancerArn, Attributes: toAwsTags(wanted) };
  const command = new ModifyLoadBalancerAttributesCommand(input);
  return { ...change('load balancer attributes', LoadBalancerName, wanted, actual), command };
}

/** What `target-group-attributes` asks of every target group. */
export class TargetGroupAttributes {
  /** The names of the groups that AWS has refused some of them. */
  readonly lacking = new Set<string | undefined>();
  readonly #named: Attributes;
  #wanted: Attributes;

  /** With `needsClientAddresses`, hiding them would defeat the source ranges. */
  constructor(
    private readonly sync: Sync,
    { targetGroupAttributes }: NetworkModel,
    needsClientAddresses: boolean,
  ) {
    const isBarred = ([key, value]: [string, string]): boolean =>
      needsClientAddresses && key === PRESERVE_CLIENT_IP && value === 'false';
    this.#named = targetGroupAttributes;
    this.#wanted = new Map([...targetGroupAttributes].filter((pair) => !isBarred(pair)));
  }

  /** Comes before any new group is made, as these show whether the annotation is in force. */
  async converge(groups: readonly TargetGroup[], isNew: boolean): Promise<void> {
    const { sync } = this;
    if (this.#wanted.size === 0 || groups.length === 0) return;
    const found = await Promise.all(
      groups.map(async (group) => ({ group, actual: await this.#read(group) })),
    );
    const isUpstreams = [...this.#wanted.keys()].every((key) =>
      UPSTREAMS_TARGET_GROUP_ATTRIBUTES.includes(key),
    );
    const differs = found.some(
      ({ actual }) => !actual || diffAttributes(this.#wanted, actual).length > 0,
    );
    if (!isNew && !isUpstreams && sync.holdsBack('target-group-attributes', differs))
      this.#wanted = new Map();
    for (const { group, actual } of found) if (actual) await this.applyTo(group, actual);
  }

  async applyTo(
    { TargetGroupArn, TargetGroupName = '' }: TargetGroup,
    actual: Attributes,
  ): Promise<void> {
    const apply = (some: Attributes): Promise<unknown> => {
      const input = { TargetGroupArn, Attributes: toAwsTags(some) };
      const command = new ModifyTargetGroupAttributesCommand(input);
      const step = { ...change('target group attributes', TargetGroupName, some, actual), command };
      return this.#ifPermitted('Modify', () => this.sync.apply(step));
    };
    if (!(await this.sync.succeeds(() => modify(this.sync, this.#wanted, actual, apply))))
      this.lacking.add(TargetGroupName);
  }

  /** For an NLB whose source ranges need the clients' addresses. The attribute outlives its annotation. */
  async warnIfHiding(groups: readonly TargetGroup[]): Promise<void> {
    const { sync } = this;
    if (this.#named.has(PRESERVE_CLIENT_IP)) return;
    for (const { TargetGroupArn, TargetGroupName = '' } of groups) {
      const command = new DescribeTargetGroupAttributesCommand({ TargetGroupArn });
      const reply = await sync.cloud.optional.attempt(
        'elasticloadbalancing:DescribeTargetGroupAttributes',
        "the check that Nodes see their clients' addresses",
        () => sync.cloud.clients.elbv2.send(command, sync.signal),
      );
      if (reply === DENIED || fromAwsTags(reply.Attributes).get(PRESERVE_CLIENT_IP) !== 'false')
        continue;
      sync.cannotApply(
        'SourceRangesNotEnforced',
        `target group ${TargetGroupName} has ${PRESERVE_CLIENT_IP}=false, so the source ranges admit everyone, or under the traffic policy Local no one; set it to true in ${PREFIX}target-group-attributes`,
      );
    }
  }

  async #read({ TargetGroupArn }: TargetGroup): Promise<Attributes | undefined> {
    const { cloud, signal } = this.sync;
    const command = new DescribeTargetGroupAttributesCommand({ TargetGroupArn });
    const reply = await this.#ifPermitted('Describe', () =>
      cloud.clients.elbv2.send(command, signal),
    );
    return reply === DENIED ? undefined : fromAwsTags(reply.Attributes);
  }

  #ifPermitted<T>(verb: string, request: () => Promise<T>): Promise<T | typeof DENIED> {
    const purpose = `applying ${PREFIX}target-group-attributes`;
    return this.sync.ifPermitted(`${verb}TargetGroupAttributes`, purpose, request);
  }
}

/** One attribute that AWS refuses leaves the others applied. */
function modify(
  sync: Sync,
  wanted: Attributes,
  actual: Attributes,
  apply: (some: Attributes) => Promise<unknown>,
): Promise<void> {
  return sync.applyEach(diffAttributes(wanted, actual), (families) =>
    apply(new Map(families.flatMap((family) => [...family]))),
  );
}

function change(
  resource: string,
  name: string,
  wanted: Attributes,
  actual: Attributes,
): Omit<Step, 'command'> {
  const before = Object.fromEntries([...actual].filter(([key]) => wanted.has(key)));
  return {
    action: 'update',
    resource,
    name,
    before,
    after: Object.fromEntries(wanted),
    api: 'elbv2',
  };
}
