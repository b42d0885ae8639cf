import type { Reader } from '../client/reader.js';
import type { Kind } from '../kinds/kind.js';
import type { Logger } from '../support/logger.js';
import type { KubeObject } from '../values/object.js';
import type { LabelSelector } from '../values/selector.js';

export type Operation = 'CREATE' | 'UPDATE' | 'DELETE';

/** What an admission webhook is told beside the object. */
export interface Admission<T> {
  readonly operation: Operation;
  /** The stored object. It is absent in a create. */
  readonly oldObject: T | undefined;
  /** Who sent the request to the API server. */
  readonly user: { readonly username: string; readonly groups: readonly string[] };
  /** Nothing will be stored. A webhook must have no side effects either way. */
  readonly dryRun: boolean;
  /** Shows the user a warning, whether or not the request is refused. */
  readonly warn: (message: string) => void;
  /** Live reads. Declare them in the operator's `rights`. */
  readonly reader: Reader;
  /** Aborts when the time is up. */
  readonly signal: AbortSignal;
  readonly log: Logger;
}

/** When the API server calls an admission webhook. These go into the manifests. */
export interface AdmissionOptions {
  /** `CREATE` and `UPDATE` unless given. */
  readonly operations?: readonly Operation[];
  /** What becomes of a request when the webhook throws or cannot be reached. `Fail` unless given. */
  readonly failurePolicy?: 'Fail' | 'Ignore';
  /** From 1 to 30, and 10 unless given. */
  readonly timeoutSeconds?: number;
  readonly objectSelector?: LabelSelector;
  /** It narrows the namespaces that the operator watches. */
  readonly namespaceSelector?: LabelSelector;
}

/** What the server gives each call. */
export interface Call<Shared> extends Pick<Admission<unknown>, 'reader' | 'signal' | 'log'> {
  readonly shared: Shared;
}

/** The `request` of an AdmissionReview or a ConversionReview. */
export type ReviewRequest = Readonly<Record<string, unknown>>;

/**
 * One of an operator's `webhooks`. Make it with `validationWebhook`, `mutationWebhook` or
 * `conversionWebhook`; its members are the framework's own.
 */
export interface Webhook<Shared = unknown> extends AdmissionOptions {
  readonly type: 'validate' | 'mutate' | 'convert';
  readonly kind: Kind;
  /** Gives the review's `response`, but for its UID. */
  readonly answer: (
    request: ReviewRequest,
    call: Call<Shared>,
  ) => Promise<Readonly<Record<string, unknown>>>;
}

/** A webhook with the name by which the API server calls it. */
export interface Endpoint<Shared = never> extends Webhook<Shared> {
  /** Such as `validate-websites.example.com`. Its path is a slash and this. */
  readonly name: string;
  readonly timeoutSeconds: number;
}

/** Names follow from type and kind, so that they stay the same while two releases run side by side. */
export function endpointsOf<Shared>(webhooks: readonly Webhook<Shared>[]): Endpoint<Shared>[] {
  const counts = new Map<string, number>();
  return webhooks.map((webhook) => {
    const { type, kind, timeoutSeconds = 10 } = webhook;
    const subject = `${kind.plural}.${kind.group || 'core'}`;
    const count = (counts.get(type + subject) ?? 0) + 1;
    counts.set(type + subject, count);
    return { ...webhook, timeoutSeconds, name: `${type}${count > 1 ? count : ''}-${subject}` };
  });
}

export function isObjectOf(kind: Kind, value: unknown): value is KubeObject {
  const { kind: name, metadata } = (value ?? {}) as Partial<KubeObject>;
  return name === kind.kind && typeof metadata === 'object';
}
