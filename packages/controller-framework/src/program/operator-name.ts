/** It becomes a part of the names of a Service, a Lease and roles. */
export function checkOperatorName(name: string): void {
  if (!/^[a-z]([a-z\d-]{0,50}[a-z\d])?$/.test(name))
    throw new TypeError(
      `an operator's name is at most 52 lower-case letters, digits and hyphens, from a letter, and ${JSON.stringify(name)} is not`,
    );
}
