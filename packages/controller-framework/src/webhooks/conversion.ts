import type { Kind } from '../kinds/kind.js';
import { lookup } from '../values/maps.js';
import type { KubeObject, ObjectMeta } from '../values/object.js';
import type { Resource } from '../resources/resource.js';
import { isObjectOf, type Webhook } from './webhook.js';

/** As long as the API server waits. */
const TIMEOUT_SECONDS = 30;

type ShapeOf<K> = K extends Kind<infer T> ? T : never;

/** The fields of a `T` that a conversion gives. Of the metadata it may replace only these two. */
export type Converted<T> = Omit<T, keyof KubeObject> & {
  readonly metadata?: Pick<ObjectMeta, 'labels' | 'annotations'>;
};

/** The ways between one version and the hub, which is the storage version. */
export interface Spoke<T, Hub> {
  readonly toHub: (object: T) => Converted<Hub>;
  readonly fromHub: (object: Hub) => Converted<T>;
}

type AnySpoke = Spoke<KubeObject, KubeObject>;

/**
 * Converts a resource between its versions, by way of the storage version. Every other version
 * needs a spoke. The metadata is kept, and so is each top-level field that a function leaves out,
 * such as `status`. The functions run for every object of a list, so they must be quick and pure,
 * and a throw fails that whole list. What one version cannot hold is lost when it is written back,
 * unless it is kept in an annotation.
 */
export function conversionWebhook<R extends Resource>(
  resource: R,
  spokes: { readonly [V in keyof R['versions']]?: Spoke<ShapeOf<R['versions'][V]>, ShapeOf<R>> },
): Webhook {
  const hub = resource.apiVersion;
  const byApiVersion = new Map<string, AnySpoke>();
  for (const [version, { apiVersion }] of Object.entries<Kind>(resource.versions)) {
    const spoke = lookup(spokes as unknown as Readonly<Record<string, AnySpoke>>, version);
    if (spoke) byApiVersion.set(apiVersion, spoke);
    if (Boolean(spoke) === (apiVersion === hub))
      throw new TypeError(
        `the conversion of ${resource.kind} ${spoke ? `has ${version} as its hub, which takes no spoke` : `needs a spoke for ${version}`}`,
      );
  }
  const step = (object: KubeObject, to: string): KubeObject => {
    if (object.apiVersion === to) return object;
    const convert =
      to === hub ? byApiVersion.get(object.apiVersion)?.toHub : byApiVersion.get(to)?.fromHub;
    if (!convert) throw new RangeError(`no conversion leads from ${object.apiVersion} to ${to}`);
    const { kind, metadata } = object;
    const fields = convert(object);
    const { labels, annotations } = { ...metadata, ...fields.metadata };
    const kept = { apiVersion: to, kind, metadata: { ...metadata, labels, annotations } };
    return { ...object, ...fields, ...kept };
  };
  return {
    type: 'convert',
    kind: resource,
    timeoutSeconds: TIMEOUT_SECONDS,
    answer({ objects, desiredAPIVersion: wanted }) {
      const convertedObjects = (objects as unknown[]).map((object) => {
        if (!isObjectOf(resource, object))
          throw new TypeError(`the review holds what is no ${resource.kind}`);
        return object.apiVersion === wanted ? object : step(step(object, hub), String(wanted));
      });
      return Promise.resolve({ result: { status: 'Success' }, convertedObjects });
    },
  };
}
