import { messageOf } from '../support/errors.js';
import { type KubeObject, keyOf } from '../values/object.js';

const causes = new WeakMap<object, string>();

/**
 * Stands in a store for an object that could not be projected. It has the type and the metadata,
 * so nobody takes it for absent, and reading anything else of it throws.
 */
export function unreadable({ apiVersion, kind, metadata }: KubeObject, error: unknown): KubeObject {
  const cause = `cannot project it: ${messageOf(error)}`;
  const refuse = (): never => {
    throw new Error(`${kind} ${keyOf(metadata)} is set aside: ${cause}`);
  };
  const standIn = new Proxy<KubeObject>(
    { apiVersion, kind, metadata },
    {
      // `await` asks every value for `then`.
      get: (known, field): unknown =>
        field in known || field === 'then' ? Reflect.get(known, field) : refuse(),
      ownKeys: refuse,
    },
  );
  causes.set(standIn, cause);
  return standIn;
}

/** Is `undefined` for an ordinary object. */
export function whyUnreadable(object: object | undefined): string | undefined {
  return object && causes.get(object);
}
