/** One mutation of the cloud, described for people: in logs, in events and by `plan`. */
export interface CloudChange {
  readonly action: 'create' | 'update' | 'delete';
  /** The type of resource, such as `security group`. */
  readonly resource: string;
  /** Its name or ID. */
  readonly name: string;
  /** The affected settings as JSON data, before and after. Never secrets. */
  readonly before?: unknown;
  readonly after?: unknown;
  /** Whether it takes something away. Unless this is given, only a delete does. */
  readonly removes?: boolean;
  /**
   * For a removal from a serving load balancer that nothing in Kubernetes asks for: a clause that
   * says so, and names all that would go. The host may hold it, and reject with `ChangeHeldError`.
   */
  readonly doubt?: string;
}

/** Something the operator should know. The message names the cause and the remedy. */
export interface CloudWarning {
  /** In UpperCamelCase: it becomes the reason of an event or a condition. */
  readonly reason: string;
  readonly message: string;
}

/** The last argument of every provider method. */
export interface Call {
  /** Once this aborts, the provider rejects promptly and starts no further request or poll. */
  readonly signal: AbortSignal;
  /** True when changes are only recorded, so that waiting for their effect would never end. */
  readonly planning: boolean;
  /**
   * Every mutating request goes through here. The host runs `perform` and returns its result,
   * rejects if it is no longer sure to be the leader or, when planning, records the change and
   * returns `undefined`.
   */
  change<T>(change: CloudChange, perform: () => Promise<T>): Promise<T | undefined>;
  /**
   * Throws if the host is no longer sure to be the leader. A `perform` that waits or retries calls
   * it just before each attempt leaves.
   */
  readonly assertAllowed?: () => void;
  /** Raises a Warning event on the object that the call is about. */
  warn(warning: CloudWarning): void;
}

export interface CallOptions {
  readonly signal: AbortSignal;
  readonly planning?: boolean;
  /** Sees each change before it is made, and prevents it by throwing. */
  readonly onChange?: (change: CloudChange) => void;
  readonly assertAllowed?: () => void;
  readonly onWarning?: (warning: CloudWarning) => void;
}

/** Makes the `Call` that a host, a script or a test passes to a provider. */
export function createCall({
  signal,
  planning = false,
  onChange,
  assertAllowed,
  onWarning,
}: CallOptions): Call {
  return {
    signal,
    planning,
    assertAllowed,
    async change(change, perform) {
      signal.throwIfAborted();
      onChange?.(change);
      return planning ? undefined : await perform();
    },
    warn: (warning) => onWarning?.(warning),
  };
}
