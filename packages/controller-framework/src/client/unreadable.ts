import { type KubeObject, keyOf } from '../values/object.js';

const causes = new WeakMap<object, string>();

/**
 * Stands for an object that could not be parsed or projected. It has the type and the metadata,
 * so nobody takes it for absent, and reading anything else of it throws.
 */
export function unreadable({ apiVersion, kind, metadata }: KubeObject, cause: string): KubeObject {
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
