import { type Flag, splitList } from '../../flags/flag.js';
import type { Release } from '../../manager/release-table.js';
import { isRecord } from '../../values/json.js';

export type { Release };

export const OLDEST: Release = 31;
export const NEWEST: Release = 37;
/** For an API server that does not say. */
export const ASSUMED: Release = 34;

export const RANGE = `${formatRelease(OLDEST)} to ${formatRelease(NEWEST)}`;

export function formatRelease(release: Release): string {
  return `1.${release}`;
}

/** Reads the reply to `/version`. Vendors add to its numbers, as in `34+` and `v1.34.1-eks-5`. */
export function releaseIn(version: unknown): Release | undefined {
  if (!isRecord(version)) return undefined;
  const text = (...fields: string[]): string =>
    fields.map((field) => (typeof version[field] === 'string' ? version[field] : '')).join('.');
  const digits = [
    text('emulationMajor', 'emulationMinor'),
    text('major', 'minor'),
    text('gitVersion'),
  ]
    .map((each) => /^v?1\.(\d{1,3})(?!\d)/.exec(each)?.[1])
    .find(Boolean);
  return digits === undefined ? undefined : Number(digits);
}

function parseEmulated(text: string): Release {
  const [, digits] = /^(?:kube\s*=\s*)?v?1\.(\d+)(?:\.\d+)?$/i.exec(text) ?? [];
  const release = Number(digits);
  if (release >= OLDEST && release <= NEWEST) return release;
  throw new RangeError(`${JSON.stringify(text)} is not a release from ${RANGE}`);
}

const emulatedVersion: Flag<Release | undefined> = {
  type: 'release',
  help: `The release of Kubernetes to behave as, from ${RANGE}. Without it, that of the API server.`,
  default: undefined,
  defaultText: '',
  parse(texts) {
    const [release, other] = new Set(splitList(texts).map(parseEmulated));
    if (other !== undefined) throw new RangeError('it names more than one release');
    return release;
  },
};

export const releaseFlags = { 'emulated-version': emulatedVersion };
