import {
  DescribeTargetGroupAttributesCommand,
  ModifyTargetGroupAttributesCommand,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { ignoring } from '../../clients/errors.js';
import { DENIED } from '../../clients/optional-actions.js';
import { fromAwsTags, toAwsTags } from '../../tags.js';
import { PREFIX } from '../model/annotations.js';
import {
  type Attributes,
  PRESERVE_CLIENT_IP,
  UPSTREAMS_TARGET_GROUP_ATTRIBUTES,
} from '../model/network-attributes.js';
import type { NetworkModel } from '../model/network.js';
import type { Sync } from '../sync.js';
import { attributesChange, modifyAttributes } from './attributes.js';
import { diffAttributes } from './diff.js';

/** What `target-group-attributes` asks of every target group. */
export class TargetGroupAttributes {
  /** The names of the groups that AWS has refused some of them. */
  readonly lacking = new Set<string | undefined>();
  readonly #named: Attributes | undefined;
  /** Absent while the annotation is invalid or dormant. */
  #wanted: Attributes | undefined;
  /** By name, as first read in this sync. */
  readonly #found = new Map<string | undefined, Attributes | undefined>();

  /** With `needsClientAddresses`, hiding them would defeat the source ranges. */
  constructor(
    private readonly sync: Sync,
    { targetGroupAttributes }: NetworkModel,
    private readonly needsClientAddresses: boolean,
  ) {
    this.#named = targetGroupAttributes;
    this.#wanted = targetGroupAttributes && this.#allowed(targetGroupAttributes);
  }

  /** Comes before all else, with the groups that show whether the annotation is in force. */
  async adopt(groups: readonly TargetGroup[]): Promise<void> {
    const wanted = this.#wanted ?? new Map<string, string>();
    const isUpstreams = [...wanted.keys()].every((key) =>
      UPSTREAMS_TARGET_GROUP_ATTRIBUTES.includes(key),
    );
    if (isUpstreams || groups.length === 0 || !this.sync.isDormant('target-group-attributes'))
      return;
    // It stays dormant if a read fails.
    this.#wanted = undefined;
    const found = await Promise.all(groups.map((group) => this.#read(group)));
    const differs = found.some((actual) => !actual || diffAttributes(wanted, actual).length > 0);
    if (!this.sync.holdsBack('target-group-attributes', differs)) this.#wanted = wanted;
  }

  async converge(groups: readonly TargetGroup[]): Promise<void> {
    if (!this.#wanted?.size) return;
    const found = await Promise.all(
      groups.map(async (group) => ({ group, actual: await this.#read(group) })),
    );
    for (const { group, actual } of found) if (actual) await this.applyTo(group, actual);
  }

  /** With no annotation to go by, a new group gets the attributes of the one that it succeeds. */
  async handDown(old: TargetGroup, next: TargetGroup): Promise<void> {
    if (this.#wanted) return;
    const isDone = await this.sync.succeeds(async () => {
      const inherited = await this.#read(old);
      if (!inherited) return;
      // A plan has not made it, and a reply may not show it yet.
      const actual = next.TargetGroupArn
        ? await this.#read(next).catch(ignoring('TargetGroupNotFound'))
        : undefined;
      await this.applyTo(next, actual ?? new Map(), this.#allowed(inherited));
    });
    if (!isDone) this.lacking.add(next.TargetGroupName);
  }

  async applyTo(
    { TargetGroupArn, TargetGroupName = '' }: TargetGroup,
    actual: Attributes,
    wanted = this.#wanted ?? new Map<string, string>(),
  ): Promise<void> {
    const apply = (some: Attributes): Promise<unknown> => {
      const input = { TargetGroupArn, Attributes: toAwsTags(some) };
      const command = new ModifyTargetGroupAttributesCommand(input);
      const step = {
        ...attributesChange('target group attributes', TargetGroupName, some, actual),
        command,
      };
      return this.#ifPermitted('Modify', () => this.sync.apply(step));
    };
    if (!(await this.sync.succeeds(() => modifyAttributes(this.sync, wanted, actual, apply))))
      this.lacking.add(TargetGroupName);
  }

  /** For an NLB whose source ranges need the clients' addresses. The attribute outlives its annotation. */
  async warnIfHiding(groups: readonly TargetGroup[]): Promise<void> {
    const { sync } = this;
    if (this.#named?.has(PRESERVE_CLIENT_IP)) return;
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

  #allowed(attributes: Attributes): Attributes {
    const isBarred = ([key, value]: [string, string]): boolean =>
      this.needsClientAddresses && key === PRESERVE_CLIENT_IP && value === 'false';
    return new Map([...attributes].filter((pair) => !isBarred(pair)));
  }

  async #read({ TargetGroupArn, TargetGroupName }: TargetGroup): Promise<Attributes | undefined> {
    if (this.#found.has(TargetGroupName)) return this.#found.get(TargetGroupName);
    const { cloud, signal } = this.sync;
    const command = new DescribeTargetGroupAttributesCommand({ TargetGroupArn });
    const reply = await this.#ifPermitted('Describe', () =>
      cloud.clients.elbv2.send(command, signal),
    );
    const actual = reply === DENIED ? undefined : fromAwsTags(reply.Attributes);
    this.#found.set(TargetGroupName, actual);
    return actual;
  }

  #ifPermitted<T>(verb: string, request: () => Promise<T>): Promise<T | typeof DENIED> {
    const purpose = `applying ${PREFIX}target-group-attributes`;
    return this.sync.ifPermitted(`${verb}TargetGroupAttributes`, purpose, request);
  }
}
