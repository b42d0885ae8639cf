import { DescribeTagsCommand as DescribeClassicTagsCommand } from '@aws-sdk/client-elastic-load-balancing';
import { DescribeTagsCommand } from '@aws-sdk/client-elastic-load-balancing-v2';
import { Batcher } from '../clients/batcher.js';
import { AwsError } from '../clients/errors.js';
import { DENIED } from '../clients/optional-actions.js';
import type { Cloud } from '../cloud.js';
import { fromAwsTags, type Tags } from '../tags.js';

const ACTION = 'elasticloadbalancing:DescribeTags';
const MAX_RESOURCES = 20;

type TagsById = Map<string | undefined, Tags>;

/** Reads the tags of a classic load balancer by its name, and of other ELB resources by ARN. */
export class TagReader {
  readonly #byName: Batcher<string, TagsById>;
  readonly #byArn: Batcher<string, TagsById>;

  constructor(private readonly cloud: Cloud) {
    const request = (ids: string[], signal: AbortSignal): Promise<TagsById> =>
      this.#request(ids, signal);
    this.#byName = new Batcher(cloud.clock, request, MAX_RESOURCES);
    this.#byArn = new Batcher(cloud.clock, request, MAX_RESOURCES);
  }

  /** A resource that is gone has no tags. */
  async read(id: string, signal: AbortSignal): Promise<Tags | typeof DENIED> {
    const batch = await this.cloud.optional.attempt(ACTION, 'checks of load balancer tags', () =>
      (isArn(id) ? this.#byArn : this.#byName).join(id, signal),
    );
    return batch === DENIED ? DENIED : (batch.get(id) ?? new Map());
  }

  async #request(ids: string[], signal: AbortSignal): Promise<TagsById> {
    const { elb, elbv2 } = this.cloud.clients;
    try {
      if (ids.some(isArn)) {
        const command = new DescribeTagsCommand({ ResourceArns: ids });
        const { TagDescriptions = [] } = await elbv2.send(command, signal);
        return new Map(
          TagDescriptions.map((found) => [found.ResourceArn, fromAwsTags(found.Tags)]),
        );
      }
      const command = new DescribeClassicTagsCommand({ LoadBalancerNames: ids });
      const { TagDescriptions = [] } = await elb.send(command, signal);
      return new Map(
        TagDescriptions.map((found) => [found.LoadBalancerName, fromAwsTags(found.Tags)]),
      );
    } catch (error) {
      if (!(error instanceof AwsError && error.code.endsWith('NotFound'))) throw error;
      // One resource that is gone fails the request for all.
      const singles = ids.length > 1 ? ids.map((id) => this.#request([id], signal)) : [];
      return new Map((await Promise.all(singles)).flatMap((single) => [...single]));
    }
  }
}

export function isArn(id: string): boolean {
  return id.startsWith('arn:');
}
