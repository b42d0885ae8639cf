import type { Kind } from '../kinds/kind.js';

/** Some verbs on one resource, as RBAC has them. `*` stands for every group or resource. */
export interface Right {
  readonly verbs: readonly string[];
  readonly on: Pick<Kind, 'group' | 'plural'>;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
  /** It is needed only while all these feature gates are on. */
  readonly gates?: readonly string[];
  /** It is used as the caches are: with the program's own identity, never the controller's. */
  readonly asCache?: boolean;
}

type Verb = 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete';

/**
 * Declares requests that a controller makes with its client, for `rights`. `manifests` grants them
 * in the namespaces that the operator watches, unless `namespace` names one. An `apply` needs
 * `create` and `patch`. RBAC cannot limit a plain `create` to a `name`.
 */
export function allow(
  verbs: Verb | readonly (Verb | (string & {}))[],
  on: Right['on'],
  where: Pick<Right, 'subresource' | 'namespace' | 'name'> = {},
): Right {
  return { verbs: [verbs].flat(), on, ...where };
}
