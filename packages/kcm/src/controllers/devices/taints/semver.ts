import { compareText } from '@outtree/controller-framework';

const PATTERN = /^(\d+)\.(\d+)\.(\d+)(?:-([\dA-Za-z.-]+))?(?:\+[\dA-Za-z.-]+)?$/;

/** A version as semver.org defines and orders it. */
export class Semver {
  readonly numbers: readonly bigint[];
  readonly #prerelease: readonly string[];

  constructor(text: string) {
    const match = PATTERN.exec(text);
    if (!match) throw new SyntaxError(`${JSON.stringify(text)} is not a semantic version`);
    this.numbers = match.slice(1, 4).map(BigInt);
    this.#prerelease = match[4]?.split('.') ?? [];
  }

  compare(other: Semver): number {
    const [ours, theirs] = [this.#prerelease, other.#prerelease];
    const differences = [
      ...this.numbers.map((number, at) => Number(number - (other.numbers[at] ?? 0n))),
      Number(ours.length === 0) - Number(theirs.length === 0),
      ...ours.map((part, at) => compareParts(part, theirs[at] ?? part)),
      ours.length - theirs.length,
    ];
    return Math.sign(differences.find(Boolean) ?? 0);
  }
}

function compareParts(a: string, b: string): number {
  const [aIsNumber, bIsNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  if (aIsNumber && bIsNumber) return Number(BigInt(a) - BigInt(b));
  return Number(bIsNumber) - Number(aIsNumber) || compareText(a, b);
}
