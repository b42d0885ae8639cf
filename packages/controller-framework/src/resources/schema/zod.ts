// Zod throws without a path for what JSON lacks, and leaves out the flags of a pattern.

import { lookup } from '../../values/maps.js';
import { REFUSED } from './structural.js';

interface Definition {
  readonly type: string;
  readonly pattern?: RegExp;
  readonly checks?: readonly ZodPart[];
}

interface ZodPart {
  readonly _zod: { readonly def: Definition };
}

const REMEDIES = {
  date: 'Use z.iso.datetime()',
  bigint: 'Use z.int()',
  map: 'Use z.record()',
  set: "Use z.array() with the metadata 'x-kubernetes-list-type': 'set'",
  custom: 'Use a schema of JSON with a refinement',
  transform: 'Convert the value in the controller, which reads it as it is stored',
  ...Object.fromEntries(
    ['symbol', 'undefined', 'void', 'nan', 'function', 'file'].map((type) => [type, 'Remove it']),
  ),
};

function refusalOf({ type, checks = [] }: Definition): [string, string] | undefined {
  const remedy = lookup(REMEDIES, type);
  if (remedy) return [`is a ${type}, which JSON does not have`, remedy];
  return checks.some((check) => /[ims]/.test(check._zod.def.pattern?.flags ?? ''))
    ? ['has a pattern with flags, which a CRD cannot carry', 'Write the pattern without them']
    : undefined;
}

/** Makes Zod mark such parts, so that they are refused with their paths. */
export const zodOptions = {
  unrepresentable: 'any',
  override({
    zodSchema,
    jsonSchema,
  }: {
    zodSchema: ZodPart;
    jsonSchema: Record<string, unknown>;
  }): void {
    const refusal = refusalOf(zodSchema._zod.def);
    if (refusal) jsonSchema[REFUSED] = refusal;
  },
};
