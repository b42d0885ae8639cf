import { expect, it } from 'vitest';
import { type Host, whatIsMissing } from './requirements.js';

const debian: Host = {
  platform: 'linux-x64',
  isRoot: false,
  kernel: '6.1.0-37-amd64',
  has: () => true,
};
const without = (...programs: string[]) => ({ has: (name: string) => !programs.includes(name) });

it.each<[Partial<Host>, RegExp | undefined]>([
  [{}, undefined],
  [{ kernel: '5.11.0' }, undefined],
  [{ kernel: '5.10.0-35-amd64' }, /needs Linux 5\.11, and this is 5\.10/],
  [{ kernel: '4.19.0' }, /needs Linux 5\.11/],
  [{ platform: 'darwin-arm64', kernel: '24.1.0' }, /Linux on x86-64, and this is darwin-arm64$/],
  [without('apt-get', 'dpkg-deb'), /lacks apt-get \(in Debian's apt\), dpkg-deb/],
  [without('newuidmap'), /lacks newuidmap \(in Debian's uidmap\)$/],
  [{ ...without('newuidmap'), isRoot: true }, undefined],
])('says what a host lacks: %o', (host, line) => {
  expect(whatIsMissing({ ...debian, ...host })).toEqual(line && expect.stringMatching(line));
});
