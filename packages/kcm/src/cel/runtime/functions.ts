import { getOrCreate, lookup } from '@outtree/controller-framework';
import { OVERLOADS } from '../overloads.js';
import { fitsAnywhere, type Type } from '../types.js';
import { ADDRESSES } from './addresses.js';
import { AMOUNTS } from './amounts.js';
import { COLLECTIONS } from './collections.js';
import { FORMATS } from './formats.js';
import { STANDARD } from './standard.js';
import { STRINGS } from './strings.js';
import { TIMES } from './times.js';
import { URLS } from './urls.js';
import { fail, type Functions, isList, typeOf, type Value } from './values.js';

export const FUNCTIONS: Functions = {
  ...ADDRESSES,
  ...AMOUNTS,
  ...COLLECTIONS,
  ...FORMATS,
  ...STANDARD,
  ...STRINGS,
  ...TIMES,
  ...URLS,
};
const signatures = new Map<string, readonly (readonly Type[])[]>();

/** An attribute can have any type, so each call is held to the type checker's declarations. */
export function callFunction(name: string, operands: readonly Value[]): Value {
  const types = operands.map(typeOf);
  const run = lookup(FUNCTIONS, `${types[0] ?? ''} ${name}`) ?? lookup(FUNCTIONS, name);
  const declared = OVERLOADS.get(name) ?? fail(`${name} is not supported`);
  const isDeclared = getOrCreate(signatures, name, () =>
    declared.map((overload) => overload.instantiate().operands),
  ).some(
    (wanted) =>
      wanted.length === operands.length &&
      wanted.every((type, at) => fits(operands[at] ?? null, type)),
  );
  if (!run || !isDeclared) return fail(`${name} does not take (${types.join(', ')})`);
  return run(...(operands as never[]));
}

function fits(value: Value, type: Type): boolean {
  if (fitsAnywhere(type)) return true;
  const [item] = type.params;
  return (
    typeOf(value) === type.name &&
    (!item || !isList(value) || value.every((each) => fits(each, item)))
  );
}
