// A host and its provider may each have their own copy of this package, and so their own classes.

/** The same symbol in every copy. */
const KIND = Symbol.for('@outtree/cloud-provider-api/error-kind');

interface ErrorClass {
  readonly prototype: object;
}

/** Gives each class a name that no bundler changes. */
export function markKinds(classes: Readonly<Record<string, ErrorClass>>): void {
  for (const [value, { prototype }] of Object.entries(classes))
    Object.defineProperty(prototype, KIND, { value });
}

function markOf(prototype: object): unknown {
  return Object.getOwnPropertyDescriptor(prototype, KIND)?.value;
}

/** Version 0.1.0 has no marks. A bundler keeps its class names, but for a prefix or a number. */
function kindsOf(error: object): unknown[] {
  const prototype = Object.getPrototypeOf(error) as object | null;
  if (!prototype) return [];
  const kind = markOf(prototype) ?? prototype.constructor.name.replace(/^_|\d+$/g, '');
  return [kind, ...kindsOf(prototype)];
}

/** Whether the value is of this class, or of its twin in another copy. A subclass has no twin. */
export function isOfKind(value: unknown, { prototype }: ErrorClass): boolean {
  if (!(value instanceof Error)) return false;
  if (Object.prototype.isPrototypeOf.call(prototype, value)) return true;
  const kinds = kindsOf(value);
  // Other libraries have an `InvalidRequestError` too.
  return kinds.includes('CloudError') && kinds.includes(markOf(prototype));
}
