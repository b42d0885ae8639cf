import type { StringMap } from '../values/maps.js';
import type { ObjectName } from '../values/object.js';

/** An object as it is written in a file. */
export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectName & { readonly labels?: StringMap; readonly annotations?: StringMap };
  readonly [field: string]: unknown;
}

export const NAME_LABEL = 'app.kubernetes.io/name';
