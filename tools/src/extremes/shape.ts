import type { Kind, KubeObject } from '@outtree/controller-framework';
import type { Dice } from '../dice.js';

/** An object without its type, name and namespace. Its `status` is written in a second request. */
export type Body = Readonly<Record<string, unknown>> & { readonly metadata?: object };

export interface Workshop {
  /** The length of the shape's lists. */
  readonly size: number;
  readonly dice: Dice;
  /** A new namespace. It also makes the names of cluster-scoped objects unique. */
  readonly namespace: string;
  /** Stores an object, which the API server must accept. */
  readonly add: (kind: Kind, body: Body) => Promise<KubeObject>;
}

/** One way for valid objects to be extreme. */
export interface Shape {
  readonly name: string;
  /** The top of its range, within what the API server takes. A shape without one has nothing that grows. */
  readonly largest?: number;
  /** Whether ccm reads its objects too. */
  readonly cloud?: boolean;
  /** The errors that a manager is right to log for it. */
  readonly expects?: RegExp;
  readonly make: (workshop: Workshop) => Promise<unknown>;
}
