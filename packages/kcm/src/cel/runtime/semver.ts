import { compareText } from '@outtree/controller-framework';

const NUMBER = String.raw`(0|[1-9]\d{0,18})`;
const WORD = String.raw`[\dA-Za-z-]+`;
const PRERELEASE_PART = String.raw`(?!0\d+(?![\dA-Za-z-]))${WORD}`;
const PATTERN = new RegExp(
  String.raw`^${NUMBER}\.${NUMBER}\.${NUMBER}(?:-(${PRERELEASE_PART}(?:\.${PRERELEASE_PART})*))?(?:\+${WORD}(?:\.${WORD})*)?$`,
);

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

  /** Also reads `v1.02`: a prefix, leading zeros and missing numbers. */
  static lenient(text: string): Semver {
    const [, numbers = '', suffix = ''] = /^v?([\d.]*)([^]*)/.exec(text) ?? [];
    const parts = numbers.split('.').map((part) => part.replace(/^0+(?=\d)/, ''));
    while (!suffix && parts.length < 3) parts.push('0');
    return new Semver(parts.join('.') + suffix);
  }

  /** Without the build, which tells no two versions apart. */
  toString(): string {
    return [this.numbers.join('.'), this.#prerelease.join('.')].filter(Boolean).join('-');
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
