import { createSecureContext } from 'node:tls';
import { type Flag, splitList } from '../flags/flag.js';
import { lookup } from '../values/maps.js';

/** OpenSSL's name for each of TLS's numbers that Go knows. */
const NAMES: Readonly<Record<string, string>> = {
  23: 'P-256',
  24: 'P-384',
  25: 'P-521',
  29: 'X25519',
  4587: 'SecP256r1MLKEM768',
  4588: 'X25519MLKEM768',
  4589: 'SecP384r1MLKEM1024',
};

function nameOf(id: string): string {
  const name = lookup(NAMES, id);
  if (name) return name;
  throw new RangeError(`${JSON.stringify(id)} is not one of ${Object.keys(NAMES).join(', ')}`);
}

function isAvailable(ecdhCurve: string): boolean {
  try {
    return Boolean(createSecureContext({ ecdhCurve }));
  } catch {
    return false;
  }
}

/** Its value is OpenSSL's list, or absent for Node's own choice. */
export const curvesFlag: Flag<string | undefined> = {
  type: 'list',
  help: 'The key exchanges that are allowed, by their numbers in TLS, such as 29 for X25519. Those that this Node.js lacks are left out.',
  default: undefined,
  defaultText: '',
  parse(texts) {
    const names = [...new Set(splitList(texts).map(nameOf))];
    const available = names.filter(isAvailable);
    if (names.length > 0 && available.length === 0)
      throw new RangeError(`this Node.js has none of ${names.join(', ')}`);
    return available.join(':') || undefined;
  },
};
