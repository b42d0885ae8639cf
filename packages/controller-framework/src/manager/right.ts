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
