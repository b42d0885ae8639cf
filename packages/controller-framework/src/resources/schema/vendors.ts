// For what JSON lacks, Zod throws without a path, and ArkType allows any value. Zod also leaves out
// the flags of a pattern. These options make each mark the part, so that it is refused with its path.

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

function refusalOf({ type, pattern, checks = [] }: Definition): [string, string] | undefined {
  const remedy = lookup(REMEDIES, type);
  if (remedy) return [`is a ${type}, which JSON does not have`, remedy];
  const patterns = [pattern, ...checks.map((check) => check._zod.def.pattern)];
  return patterns.some((each) => /[ims]/.test(each?.flags ?? ''))
    ? ['has a pattern with flags, which a CRD cannot carry', 'Write the pattern without them']
    : undefined;
}

const zod = {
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

const notJson = (): object => ({
  [REFUSED]: ['is not JSON', 'Use a string, a number or an object'],
});
const arktype = { fallback: { date: notJson, domain: notJson, proto: notJson, unit: notJson } };

export function optionsFor(vendor: string): Record<string, unknown> | undefined {
  return lookup<Record<string, unknown>>({ zod, arktype }, vendor);
}
