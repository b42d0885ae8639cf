import {
  afterSuccess,
  AwsError,
  invalid,
  type Layer,
  onActions,
  type Params,
  strings,
  structures,
  type Xml,
} from '../protocol.js';

export type Tags = Readonly<Record<string, string>>;

/** By EC2's ID, a classic load balancer's name, or an ELBv2 ARN. Only EC2's stay when deleted. */
export type TagStore = Map<string, { tags: Tags; readonly createdAt: number; deleted?: true }>;

const MAX_TAGS = 50;

/** For each create of EC2: the type in its tag specification, and the element with the new ID. */
const EC2_CREATES = {
  CreateRouteTable: ['route-table', 'routeTableId'],
  CreateSecurityGroup: ['security-group', 'groupId'],
  CreateVolume: ['volume', 'volumeId'],
  RunInstances: ['instance', 'instanceId'],
} as const;

export function tagsIn(params: Params, list: string): Tags {
  return Object.fromEntries(
    structures(params, list).map(({ Key = '', Value = '' }) => [Key, Value]),
  );
}

export function noteCreated(store: TagStore, id: string, tags: Tags): void {
  store.set(id, { tags, createdAt: performance.now() });
}

export function addTags(store: TagStore, ids: readonly string[], tags: Tags): void {
  for (const id of ids) {
    const entry = store.get(id) ?? { tags: {}, createdAt: 0 };
    store.set(id, { ...entry, tags: { ...entry.tags, ...tags } });
  }
}

export function removeTags(store: TagStore, ids: readonly string[], keys: readonly string[]): void {
  for (const entry of ids.flatMap((id) => store.get(id) ?? [])) {
    entry.tags = Object.fromEntries(
      Object.entries(entry.tags).filter(([key]) => !keys.includes(key)),
    );
  }
}

export function describeTags(store: TagStore, id: string): Xml {
  const tags = Object.entries(store.get(id)?.tags ?? {});
  return { member: tags.map(([Key, Value]) => ({ Key, Value })) };
}

/** What both ELB APIs ask of tags, beyond the lengths and patterns of their models. */
export function elbTagRules(store: TagStore): Layer {
  return (request, next) => {
    const { service, action, params } = request;
    if (!service.startsWith('elb')) return next(request);
    const ids = ['ResourceArns', 'LoadBalancerNames'].flatMap((list) =>
      strings(params, `${list}.member`),
    );
    if (action === 'DescribeTags' && ids.length > 20) throw invalid('At most 20 resources a call');
    if (!/^(Create|AddTags)/.test(action)) return next(request);
    const tags = tagsIn(params, 'Tags.member');
    const keys = Object.keys(tags);
    if (keys.length < structures(params, 'Tags.member').length) {
      throw new AwsError('DuplicateTagKeys', 'A tag key is given twice');
    }
    if (keys.some((key) => /^aws:/i.test(key))) throw invalid("Tag keys cannot begin with 'aws:'");
    const results = [tags, ...ids.map((id) => ({ ...store.get(id)?.tags, ...tags }))];
    if (results.some((all) => Object.keys(all).length > MAX_TAGS)) {
      throw new AwsError('TooManyTags', `A resource has at most ${MAX_TAGS} tags`);
    }
    return next(request);
  };
}

/** Follows the tags that moto keeps. */
export function noteTags(store: TagStore): Layer[] {
  const creates = Object.entries(EC2_CREATES).map(([action, [type, element]]): [string, Layer] => [
    action,
    afterSuccess((params, reply) => {
      const given = structures(params, 'TagSpecification').find(
        ({ ResourceType }) => ResourceType === type,
      );
      for (const [, id = ''] of reply.body.matchAll(new RegExp(`<${element}>([^<]+)`, 'g'))) {
        noteCreated(store, id, tagsIn(given ?? {}, 'Tag'));
      }
    }),
  ]);
  const markDeleted = (field: string): Layer =>
    afterSuccess((params) =>
      store.set(params[field] ?? '', { tags: {}, createdAt: 0, deleted: true }),
    );
  const names = (params: Params): string[] => strings(params, 'LoadBalancerNames.member');

  return [
    onActions('ec2', {
      ...Object.fromEntries(creates),
      CreateTags: afterSuccess((params) =>
        addTags(store, strings(params, 'ResourceId'), tagsIn(params, 'Tag')),
      ),
      DeleteTags: afterSuccess((params) =>
        removeTags(store, strings(params, 'ResourceId'), Object.keys(tagsIn(params, 'Tag'))),
      ),
      DeleteSecurityGroup: markDeleted('GroupId'),
      DeleteVolume: markDeleted('VolumeId'),
    }),
    onActions('elb', {
      CreateLoadBalancer: afterSuccess((params) =>
        noteCreated(store, params.LoadBalancerName ?? '', tagsIn(params, 'Tags.member')),
      ),
      AddTags: afterSuccess((params) =>
        addTags(store, names(params), tagsIn(params, 'Tags.member')),
      ),
      RemoveTags: afterSuccess((params) =>
        removeTags(store, names(params), Object.keys(tagsIn(params, 'Tags.member'))),
      ),
      DeleteLoadBalancer: afterSuccess((params) => store.delete(params.LoadBalancerName ?? '')),
    }),
  ];
}
