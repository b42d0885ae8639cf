import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { readContext } from '../src/client/kubeconfig-file.js';
import type { KubeconfigSource } from '../src/client/kubeconfig-search.js';
import { loadKubeconfig } from '../src/client/kubeconfig.js';
import { systemRoots } from '../src/client/system-roots.js';
import { defineCommand, defineProgram, flag, runProgram } from '../src/index.js';
import { quietInstruments } from '../src/testing/connect.js';
import { FakeClock } from '../src/testing/index.js';
import { issue } from './certificates.js';

// Nothing here makes a connection.
let home: string;
beforeEach(() => void (home = mkdtempSync(join(tmpdir(), 'outtree-home-'))));
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

function file(name: string, text: string) {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o700 });
  return path;
}

const config = (
  name: string,
  user = `{token: ${name}}`,
  way = `server: "https://${name}.test"`,
) => `
current-context: ${name}
contexts: [{name: ${name}, context: {cluster: ${name}, user: ${name}}}]
clusters: [{name: ${name}, cluster: {${way}}}]
users: [{name: ${name}, user: ${user}}]
`;

async function load(source: Partial<KubeconfigSource>) {
  const clock = new FakeClock();
  const instruments = { ...quietInstruments(), clock };
  const server = await loadKubeconfig({ flagName: 'kubeconfig', ...source }, instruments);
  const current = async () => {
    const { headers, channel } = await server.credentials.current();
    return { url: server.url.origin, ...headers, ...channel.tls };
  };
  const later = () => {
    clock.advance(11_000);
    return current();
  };
  return { ...(await current()), later };
}

const reaches = (name: string, token = name) => ({
  url: `https://${name}.test`,
  authorization: `Bearer ${token}`,
});

it("keeps every test from the developer's cluster", () => {
  expect([process.env.KUBECONFIG, process.env.KUBERNETES_SERVICE_HOST]).toEqual([
    devNull,
    undefined,
  ]);
});

describe('a command', () => {
  beforeEach(() => {
    vi.stubEnv('HOME', home).stubEnv('KUBECONFIG', '');
    file('.kube/config', config('home'));
  });
  const list = (...paths: string[]) => vi.stubEnv('KUBECONFIG', paths.join(':'));

  async function run(args: string[], flags = {}) {
    const command = (name: string, makesChanges: boolean) =>
      defineCommand({
        name,
        summary: '',
        makesChanges,
        run: ({ connect }) => connect().then(() => 0),
      });
    const commands = [command('look', false), command('change', true)];
    let output = '';
    const write = (text: string) => void (output += text);
    await runProgram(
      defineProgram({ name: 'it', version: '1', summary: '', controllers: [], commands, flags }),
      { args, signal: new AbortController().signal, stdout: write, stderr: write },
    );
    return output;
  }

  it('takes --kubeconfig, else KUBECONFIG, else ~/.kube/config', async () => {
    expect(await load({ byHand: true })).toMatchObject(reaches('home'));
    list(file('a', config('a')));
    expect(await load({ byHand: true })).toMatchObject(reaches('a'));
    expect(await load({ byHand: true, path: file('b', config('b')) })).toMatchObject(reaches('b'));
  });

  it('finds nothing without HOME, or when the files of KUBECONFIG are missing', async () => {
    list(join(home, 'absent'));
    await expect(load({ byHand: true })).rejects.toThrow(/needed outside a pod.* KUBECONFIG$/);
    list().stubEnv('HOME', undefined);
    await expect(load({ byHand: true })).rejects.toThrow(/needed outside a pod.*\.kube\/config$/);
  });

  it("merges a list: the first of each name wins whole, and paths are its own file's", async () => {
    file('one/token', 'from-one');
    file('two/token', 'from-two');
    list(
      '',
      join(home, 'absent'),
      file('empty', ''),
      file('one/config', 'current-context: ""\nusers: [{name: b, user: {tokenFile: token}}]'),
      file('two/config', config('b', '{token: lost, as: lost}')),
      file('three/config', config('c', '{tokenFile: ../two/token}')),
    );
    const merged = await load({ byHand: true });
    expect(merged).toMatchObject(reaches('b', 'from-one'));
    expect(merged).not.toHaveProperty('impersonate-user');
    expect(await load({ byHand: true, context: 'c' })).toMatchObject(reaches('c', 'from-two'));
  });

  it('stops at a broken file of the list', async () => {
    list(file('a', config('a')), file('broken', '\nusers: "'));
    await expect(load({ byHand: true })).rejects.toThrow(/broken:2: not valid YAML/);
  });

  it("uses a pod's ServiceAccount only when no file and no flag names a cluster", () => {
    vi.stubEnv('KUBERNETES_SERVICE_HOST', '::1').stubEnv('KUBERNETES_SERVICE_PORT', '8080');
    const serverOf = (source: object) =>
      readContext({ flagName: 'kubeconfig', ...source }).cluster.server;
    expect(serverOf({ byHand: true })).toBe('https://home.test/');
    expect(serverOf({})).toBe('https://[::1]:8080/');
    expect(serverOf({ path: file('empty', '') })).toBe('https://[::1]:8080/');
    list(join(home, 'absent'));
    expect(serverOf({ byHand: true })).toBe('https://[::1]:8080/');
    expect(() => serverOf({ byHand: true, context: 'home' })).toThrow('no context "home"');
  });

  it('keeps its context when the person switches to another', async () => {
    const { later } = await load({ byHand: true });
    list(file('.kube/config', config('other', '{token: other}', 'server: "https://home.test"')));
    expect(await later()).toMatchObject(reaches('home'));
  });

  it('names its cluster if it can change things, without a password in the URL', async () => {
    const path = file('a', config('a', '{}', 'server: "https://me:hunter2@a.test/k8s"'));
    list(join(home, '.kube/config'), path);
    expect(await run(['look', '--context=a'])).toBe('');
    const line = `"Using cluster" server="https://a.test/k8s" context="a" kubeconfig="${path}"\n`;
    expect(await run(['change', '--context=a'])).toContain(line);
    expect(await run(['look', '--context=a', '-v=0'])).toContain(line);
    expect(await run(['change', '--context=b'])).toMatch(/^it: .*it has no context "b"\n$/);
    expect(await run(['look', '--help'])).toContain('--context');
  });

  it("leaves a program's own --context alone", async () => {
    expect(await run(['change', '--context=b'], { context: flag.string('', '') })).toContain(
      'context="home"',
    );
  });

  it('differs from the manager, which has neither the flag nor the fallback', async () => {
    list(join(home, '.kube/config'));
    expect(await run([])).toBe('it: --kubeconfig is needed outside a pod\n');
    expect(await run(['--context=home'])).toContain('unknown flag "--context"');
  });
});

describe('what client-go forgives', () => {
  const open = (text: string, server?: string) => load({ path: file('config', text), server });
  const SERVER = 'server: "https://a.test"';

  it.each<[string, string, object]>([
    [
      'a missing tokenFile beside a token',
      config('a', '{token: a, tokenFile: absent}'),
      reaches('a'),
    ],
    ['a key without a certificate', config('a', '{token: a, client-key: absent}'), reaches('a')],
    ['a merge key', `x: &x {token: a}${config('a', '{<<: *x}')}`, reaches('a')],
    ['a second document', `${config('a')}---${config('b')}`, reaches('a')],
    [
      'entries without names',
      config('a').replace(/^current.*|name: a, |(cluster|user): a,?/gm, ''),
      reaches('a'),
    ],
    [
      'yes for true',
      config('a', '{}', `${SERVER}, insecure-skip-tls-verify: yes`),
      { rejectUnauthorized: false },
    ],
    [
      'no for false',
      config('a', '{}', `${SERVER}, insecure-skip-tls-verify: no`),
      { rejectUnauthorized: true },
    ],
    [
      'a name without a password',
      config('a', '{username: me, exec: {command: /absent}}'),
      { authorization: `Basic ${btoa('me:')}` },
    ],
    ['a bare address', config('a', '{}', 'server: "a.test:8001"'), { url: 'http://a.test:8001' }],
    ['a bare address with a token', config('a', '{token: a}', 'server: a.test'), reaches('a')],
  ])('%s', async (_what, text, expected) => {
    expect(await open(text)).toMatchObject(expected);
  });

  it("keeps a file's token, not the one beside it, while the file is missing", async () => {
    const path = file('token', 'fresh');
    const { later } = await open(config('a', '{token: stale, tokenFile: token}'));
    rmSync(path);
    expect(await later()).toMatchObject(reaches('a', 'fresh'));
  });

  it('sends no credential over plain HTTP, but on loopback', async () => {
    const plain = await open(config('a'), 'http://a.test');
    expect(plain).not.toHaveProperty('authorization');
    expect(plain.url).toBe('http://a.test');
    expect(await open(config('a'), 'http://127.0.0.1:1')).toHaveProperty('authorization');
  });

  it("drops the file's tls-server-name under --master", async () => {
    const text = config('a', '{}', `${SERVER}, tls-server-name: inner`);
    expect((await open(text)).servername).toBe('inner');
    expect((await open(text, 'https://b.test')).servername).toBeUndefined();
  });

  it("takes an empty authority for the system's, and refuses one without a certificate", async () => {
    const text = config('a', '{}', `${SERVER}, certificate-authority: ca`);
    file('ca', '');
    expect((await open(text)).ca).toEqual(systemRoots(process.env));
    file('ca', 'text');
    await expect(open(text)).rejects.toThrow(/config: its certificate-authority holds no PEM/);
  });

  it('takes a chatty plugin that prints YAML and leaves an agent, and tells it its extension', async () => {
    const [told, gate] = [join(home, 'told'), file('gate', '')];
    file(
      'plugin',
      `#!/bin/sh
echo "$KUBERNETES_EXEC_INFO" > '${told}'
head -c 2000000 /dev/zero >&2
while [ -e '${gate}' ]; do sleep 0.1; done > /dev/null &
printf 'status:\\n  token: a\\n  clientKeyData: ""\\n'`,
    );
    const way = `${SERVER}, extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: x}}]`;
    const user = '{exec: {command: ./plugin, args: null, env: null, provideClusterInfo: yes}}';
    expect(await open(config('a', user, way))).toMatchObject(reaches('a'));
    expect(JSON.parse(readFileSync(told, 'utf8'))).toMatchObject({
      spec: { interactive: false, cluster: { config: { audience: 'x' } } },
    });
  });

  it("gives a missing plugin's hint", async () => {
    await expect(
      open(config('a', '{exec: {command: ./absent, installHint: get it}}')),
    ).rejects.toThrow(/absent failed \(ENOENT\): get it$/);
  });
});

it("adds the certificates of each folder of SSL_CERT_DIR to SSL_CERT_FILE's, once", async () => {
  const [a, b, c] = (await Promise.all(['a', 'b', 'c'].map((name) => issue(`CN=${name}`)))).map(
    ({ cert }) => cert.trim(),
  );
  file('one/notes', 'no certificate');
  file('one/nested/c.pem', c!);
  file('one/any-name', `${a!}\n`);
  file('two/b.pem', `${b!}\n${a!}`);
  const none = systemRoots({ SSL_CERT_FILE: devNull, SSL_CERT_DIR: devNull });
  const SSL_CERT_DIR = ['absent', 'one', 'two'].map((name) => join(home, name)).join(':');
  expect(systemRoots({ SSL_CERT_FILE: devNull, SSL_CERT_DIR })).toEqual([...none, a, b]);
  expect(systemRoots({ SSL_CERT_FILE: file('c', c!), SSL_CERT_DIR })).toEqual([...none, c, a, b]);
});
