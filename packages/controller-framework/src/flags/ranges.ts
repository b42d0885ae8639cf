import { messageOf, UsageError } from '../support/errors.js';
import type { Cidr } from '../values/cidr.js';
import { type Flag, flag } from './flag.js';

/** Kept as text, since installers pass what their network plugin takes even if nothing reads it. */
export function rangesIfUsed(help: string): Flag<string> {
  return flag.custom('cidr[,cidr]', '', help, (text) => text);
}

/** Reads a flag that `rangesIfUsed` made. */
export function rangesIn<Name extends string>(
  flags: Readonly<Record<NoInfer<Name>, string>>,
  name: Name,
): readonly Cidr[] {
  try {
    return flag.cidrs('').parse([flags[name]]);
  } catch (error) {
    throw new UsageError(`--${name}: ${messageOf(error)}`);
  }
}
