import type { Client } from '@outtree/controller-framework';
import fc from 'fast-check';

interface Schema {
  $ref?: string;
  allOf?: Schema[];
  type?: string;
  format?: string;
  items?: Schema;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
}

const text = fc.oneof(
  fc.constantFrom('', 'a', '__proto__', 'constructor', '\ufeffbom', '<&>\u2028"\\', '7'),
  fc.string({ unit: 'grapheme', maxLength: 150, size: 'large' }),
);
const SPECIAL: Record<string, fc.Arbitrary<unknown>> = {
  Time: fc.constantFrom(
    '2026-01-02T03:04:05Z',
    '1970-01-01T00:00:00Z',
    '1969-07-20T20:17:40Z',
    '9999-12-31T23:59:59Z',
    '0001-01-01T00:00:00Z',
    null,
  ),
  Quantity: fc.constantFrom('0', '1', '1500m', '1.5Gi', '1e3', '9223372036854775807'),
  IntOrString: fc.constantFrom(0, 80, 'http'),
  FieldsV1: fc.constant({ 'f:spec': {} }),
  int32: fc.oneof(fc.constant(0), fc.integer()),
  int64: fc.constantFrom(
    0,
    1,
    -1,
    2 ** 32,
    2 ** 53 - 1,
    2n ** 53n + 1n,
    2n ** 63n - 1n,
    -(2n ** 63n),
  ),
  boolean: fc.boolean(),
  string: text,
};

/** Objects of a core kind with any of the fields that the server knows, valid or not. */
export async function arbitraryOf(client: Client, kind: string) {
  const { components } = (await client.getPath('/openapi/v3/api/v1')) as {
    components: { schemas: Record<string, Schema> };
  };
  const of = (schema: Schema): fc.Arbitrary<unknown> => {
    const { $ref, allOf, type, format, items, properties, additionalProperties } = schema;
    const special = SPECIAL[$ref?.split('.').at(-1) ?? format ?? type ?? ''];
    if (special) return special;
    if ($ref) return of(components.schemas[$ref.split('/').at(-1)!]!);
    if (allOf) return of(allOf[0]!);
    // The server stores protobuf, where an empty list is an absent one.
    if (items) return fc.array(of(items), { minLength: 1, maxLength: 2 });
    if (additionalProperties) return fc.dictionary(text, of(additionalProperties), { maxKeys: 3 });
    const requiredKeys = [...(schema.required ?? []), ...(properties?.spec ? ['spec'] : [])];
    const fields = Object.entries(properties ?? {}).map(
      ([name, each]) => [name, of(each)] as const,
    );
    return fc.record(Object.fromEntries(fields), { requiredKeys });
  };
  return of({ $ref: `io.k8s.api.core.v1.${kind}` }) as fc.Arbitrary<{ metadata?: object }>;
}
