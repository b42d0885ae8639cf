import type { Kind } from '../kinds/kind.js';
import { isEqual } from '../values/compare.js';
import { parseJson } from '../values/json.js';
import type { KubeObject } from '../values/object.js';
import { stringifyJson } from '../values/stringify.js';
import { jsonPatchBetween } from './json-patch.js';
import type { Resource } from '../resources/resource.js';
import {
  type Admission,
  type AdmissionOptions,
  isObjectOf,
  type Operation,
  type Webhook,
} from './webhook.js';

type Objection = string | { readonly path: string; readonly message: string } | false | undefined;

/** Why a request is refused: one message or several. `false` and `undefined` are none. */
// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- lets it end without `return`
export type Verdict = Objection | readonly Objection[] | void;

/** An object whose fields may be assigned, at any depth. */
export type Editable<T> = T extends object ? { -readonly [K in keyof T]: Editable<T[K]> } : T;

type Handler<Subject, T, Shared, Result> = (
  object: Subject,
  admission: Admission<T>,
  shared: Shared,
) => Result | Promise<Result>;

interface AdmissionRequest<T> {
  readonly operation: Operation;
  readonly object: T | null;
  readonly oldObject: T | null;
  readonly userInfo?: Partial<Admission<T>['user']>;
  readonly dryRun?: boolean;
}

/**
 * Refuses the objects that a resource's schema library refuses, with the refinements that a CRD
 * cannot hold. It judges each object in the storage version. An update that changes only the metadata passes, so an object from before a new
 * rule can still be labelled.
 */
export function validationWebhook(resource: Resource): Webhook;
/**
 * Refuses each request for which `check` returns a message. It gets the object in the version of
 * `kind`, after all mutations, and in a `DELETE` the stored one. It is not asked about subresources
 * such as `status` and `scale`, nor about an update that changes only finalizers. A throw or a
 * time-out fails that request alone, as `failurePolicy` says. `shared` is what `prepare` made.
 */
export function validationWebhook<T extends KubeObject, Shared = unknown>(
  kind: Kind<T>,
  check: Handler<T, T, Shared, Verdict>,
  options?: AdmissionOptions,
): Webhook<Shared>;
export function validationWebhook(
  kind: Kind,
  check: Handler<KubeObject, KubeObject, unknown, Verdict> = schemaCheck(kind as Resource),
  options: AdmissionOptions = {},
): Webhook {
  return admitting('validate', kind, options, async (...given) => {
    const message = messagesOf(await check(...given)).join('; ');
    return message
      ? { allowed: false, status: { code: 403, reason: 'Forbidden', message } }
      : { allowed: true };
  });
}

/**
 * Changes objects before they are stored. `change` edits its copy or returns another object, and
 * only the difference is sent, so fields that the types do not know are kept. It may run twice for
 * one request, and must then change nothing more. In a create the object has no UID or status yet,
 * and no name if it has a `generateName`. All else is as for `validationWebhook`.
 */
export function mutationWebhook<T extends KubeObject, Shared = unknown>(
  kind: Kind<T>,
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- lets it end without `return`
  change: Handler<Editable<NoInfer<T>>, T, Shared, NoInfer<T> | void>,
  options: AdmissionOptions = {},
): Webhook<Shared> {
  if (options.operations?.includes('DELETE'))
    throw new TypeError('a DELETE has no object to mutate');
  return admitting<T, Shared>('mutate', kind, options, async (object, ...rest) => {
    const draft = copyOf(object);
    const result: unknown = (await change(draft as Editable<T>, ...rest)) ?? draft;
    if (!isObjectOf(kind, result))
      throw new TypeError(`a mutation must return a whole ${kind.kind}, or nothing`);
    const steps = jsonPatchBetween(object, copyOf(result));
    const patch = Buffer.from(stringifyJson(steps)).toString('base64');
    return { allowed: true, ...(steps.length > 0 && { patchType: 'JSONPatch', patch }) };
  });
}

function admitting<T extends KubeObject, Shared>(
  type: Webhook['type'],
  kind: Kind<T>,
  options: AdmissionOptions,
  decide: Handler<T, T, Shared, object>,
): Webhook<Shared> {
  const { timeoutSeconds = 1 } = options;
  if (!Number.isInteger(timeoutSeconds) || timeoutSeconds < 1 || timeoutSeconds > 30)
    throw new RangeError("a webhook's timeoutSeconds is a whole number from 1 to 30");
  return {
    ...options,
    type,
    kind,
    async answer(request, { shared, ...call }) {
      const { operation, object, oldObject, userInfo, dryRun } =
        request as unknown as AdmissionRequest<T>;
      const subject = object ?? oldObject;
      if (!isObjectOf(kind, subject)) throw new TypeError(`the review holds no ${kind.kind}`);
      const warnings: string[] = [];
      const admission = {
        ...call,
        operation,
        oldObject: oldObject ?? undefined,
        user: { username: userInfo?.username ?? '', groups: userInfo?.groups ?? [] },
        dryRun: dryRun ?? false,
        // The API server drops a warning that has a control character.
        warn: (message: string) => void warnings.push(message.replace(/\p{Cc}+/gu, ' ')),
      };
      return { ...(await decide(subject, admission, shared)), warnings };
    },
  };
}

function schemaCheck(resource: Resource): Handler<KubeObject, KubeObject, unknown, Verdict> {
  const contentOf = (object?: object): object => ({ ...object, metadata: undefined });
  return (object, { oldObject }) =>
    isEqual(contentOf(object), contentOf(oldObject)) ? undefined : resource.validate(object);
}

function messagesOf(verdict: Verdict): string[] {
  return ([verdict].flat() as Objection[]).flatMap((objection) => {
    if (!objection) return [];
    if (typeof objection === 'string') return objection;
    const { path, message } = objection;
    if (!message) throw new TypeError('a validation must return messages, or nothing');
    return path ? `${path}: ${message}` : message;
  });
}

function copyOf(value: unknown): unknown {
  return parseJson(stringifyJson(value));
}
