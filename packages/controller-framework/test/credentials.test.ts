import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, connect as connectTcp, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { connect as connectTls, createServer as createTlsServer } from 'node:tls';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Connection } from '../src/client/connection.js';
import { loadKubeconfig } from '../src/client/kubeconfig.js';
import { Requester } from '../src/client/requester.js';
import { serviceAccountCredentials } from '../src/client/service-account.js';
import { quietInstruments } from '../src/testing/connect.js';
import { FakeClock, startCluster, type TestCluster } from '../src/testing/index.js';
import { issue, type Issued } from './certificates.js';

const SERVER_USAGE = { usage: '1.3.6.1.5.5.7.3.1' };
const folder = mkdtempSync(join(tmpdir(), 'outtree-credentials-'));
let cluster: TestCluster;
let clientCa: Issued;

function file(name: string, content: string, mode = 0o600) {
  writeFileSync(join(folder, name), content, { mode });
  return join(folder, name);
}

beforeAll(async () => {
  clientCa = await issue('CN=clients');
  cluster = await startCluster({
    users: { other: [] },
    apiServerFlags: [`--client-ca-file=${file('clients.crt', clientCa.cert)}`],
  });
  cluster.onStop(() => rmSync(folder, { recursive: true }));
  return () => cluster.stop();
});

/** Beside the current context it has entries that kubectl leaves behind, and client-go forgives. */
async function open(user: object, way: object = {}, server?: string) {
  const path = file(
    'kubeconfig',
    JSON.stringify({
      'current-context': 'c',
      contexts: [
        { name: 'empty', context: {} },
        { name: 'c', context: { cluster: 'c', user: 'u' } },
      ],
      clusters: [
        { name: 'empty', cluster: null },
        {
          name: 'c',
          cluster: { server: cluster.url, 'certificate-authority': cluster.caFile, ...way },
        },
      ],
      users: [{ name: 'u', user }],
    }),
  );
  const [clock, lines] = [new FakeClock(), [] as string[]];
  const instruments = { ...quietInstruments((line) => lines.push(line)), clock };
  const apiServer = await loadKubeconfig({ flagName: 'kubeconfig', path, server }, instruments);
  const connection = new Connection(apiServer, instruments);
  onTestFinished(() => connection.close());
  const { signal } = new AbortController();
  const root = new Requester(connection, { userAgent: 'test' });
  const whoAmI = async (requester = root) => {
    const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
    const review = await requester.json({ method: 'POST', path, body: {}, signal });
    return (review as { status: { userInfo: { username: string } } }).status.userInfo;
  };
  const name = async (requester = root) => (await whoAmI(requester)).username;
  const accountNamed = (account: string) =>
    new Requester(connection, {
      userAgent: 'test',
      credentials: serviceAccountCredentials(root, account, signal),
    });
  return { whoAmI, name, accountNamed, lines, later: () => clock.advance(11_000) };
}

const admin = () => ({ token: cluster.tokenOf('admin') });
const apiPort = () => Number(new URL(cluster.url).port);

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function splice(near: Duplex, far: Duplex) {
  near.on('error', () => far.destroy()).on('close', () => far.destroy());
  far.on('error', () => near.destroy()).on('close', () => near.destroy());
  near.pipe(far).pipe(near);
}

/** The API server under another certificate. */
async function startFront(identity: Issued) {
  const sockets: Duplex[] = [];
  const options = { ...identity, ALPNProtocols: ['h2'] };
  const front = createTlsServer(options, (near) => {
    sockets.push(near);
    const ca = readFileSync(cluster.caFile);
    splice(near, connectTls({ host: '127.0.0.1', port: apiPort(), ca, ALPNProtocols: ['h2'] }));
  });
  return {
    way: { server: `https://${await listen(front)}`, 'tls-server-name': 'front' },
    rotate: (next: Issued) => {
      front.setSecureContext(next);
      for (const socket of sockets) socket.destroy();
    },
  };
}

describe("the server's certificate", () => {
  let chain: Record<'root' | 'intermediate' | 'server' | 'stranger', Issued>;
  beforeAll(async () => {
    const root = await issue('CN=root');
    const intermediate = await issue('CN=intermediate', root, { isAuthority: true });
    const server = await issue('CN=front', intermediate, SERVER_USAGE);
    chain = { root, intermediate, server, stranger: await issue('CN=stranger') };
  });
  const trusting = (anchor: Issued) => ({ 'certificate-authority': file('ca.crt', anchor.cert) });

  it.each(['intermediate', 'server'] as const)('may rest on the %s alone', async (anchor) => {
    const { way } = await startFront(chain.server);
    const { name } = await open(admin(), { ...way, ...trusting(chain[anchor]) });
    expect(await name()).toBe('admin');
  });

  it('may rest on one that follows a damaged certificate', async () => {
    const { way } = await startFront(chain.server);
    const damaged = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';
    const bundle = { ...chain.intermediate, cert: damaged + chain.intermediate.cert };
    const { name } = await open(admin(), { ...way, ...trusting(bundle) });
    expect(await name()).toBe('admin');
  });

  it('is refused under another authority', async () => {
    const { way } = await startFront(chain.server);
    const { name } = await open(admin(), { ...way, ...trusting(chain.stranger) });
    await expect(name()).rejects.toThrow(/certificate/);
  });

  it('may rest on SSL_CERT_FILE, if the kubeconfig names no authority', async () => {
    vi.stubEnv('SSL_CERT_FILE', file('system.crt', chain.intermediate.cert));
    onTestFinished(() => void vi.unstubAllEnvs());
    const { way } = await startFront(chain.server);
    const { name } = await open(admin(), { ...way, 'certificate-authority': undefined });
    expect(await name()).toBe('admin');
  });

  it("may move to a new authority while a ServiceAccount's token lasts", async () => {
    const { way, rotate } = await startFront(chain.server);
    const { name, accountNamed, later } = await open(admin(), {
      ...way,
      ...trusting(chain.intermediate),
    });
    const account = accountNamed('worker');
    await name(account);
    trusting(chain.stranger);
    rotate(await issue('CN=front', chain.stranger, SERVER_USAGE));
    later();
    expect(await name(account)).toBe('system:serviceaccount:kube-system:worker');
  });
});

describe('files that are being replaced', () => {
  it('keeps the last certificate until the new one has its key', async () => {
    const [old, renewed] = [await issue('CN=old', clientCa), await issue('CN=renewed', clientCa)];
    const { name, later, lines } = await open({
      'client-certificate': file('user.crt', old.cert),
      'client-key': file('user.key', old.key),
    });
    file('user.crt', renewed.cert);
    later();
    expect([await name(), lines]).toEqual(['old', [expect.stringContaining('keeping the last')]]);
    file('user.key', renewed.key);
    later();
    expect(await name()).toBe('renewed');
  });

  it('keeps the last token while its file is missing or empty', async () => {
    const path = file('token', `${cluster.tokenOf('admin')}\r\n`);
    const { name, later } = await open({ tokenFile: 'token' });
    const seen: string[] = [];
    for (const change of [
      () => rmSync(path),
      () => file('token', ''),
      () => file('token', cluster.tokenOf('other')),
    ]) {
      change();
      later();
      seen.push(await name());
    }
    expect(seen).toEqual(['admin', 'admin', 'other']);
  });
});

it('takes a missing server from --master', async () => {
  await expect(open(admin(), { server: undefined })).rejects.toThrow('no cluster with a server');
  const { name } = await open(admin(), { server: undefined }, cluster.url);
  expect(await name()).toBe('admin');
});

it('impersonates all that the kubeconfig says', async () => {
  const extra = { 'example.com/scope': ['a', 'b'] };
  const as = { as: 'guest', 'as-uid': '7', 'as-groups': ['one', 'two'], 'as-user-extra': extra };
  const { whoAmI } = await open({ ...admin(), ...as });
  const groups = ['one', 'two', 'system:authenticated'];
  expect(await whoAmI()).toEqual({ username: 'guest', uid: '7', groups, extra });
});

it('opens one tunnel through a proxy for requests that follow each other', async () => {
  let tunnels = 0;
  const proxy = createHttpServer().on('connect', (_request, near: Duplex) => {
    tunnels++;
    near.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(near, connectTcp(apiPort(), '127.0.0.1'));
  });
  const { name } = await open(admin(), { 'proxy-url': `http://${await listen(proxy)}` });
  expect([await name(), await name(), await name(), tunnels]).toEqual([
    'admin',
    'admin',
    'admin',
    1,
  ]);
});

describe('an exec plugin', () => {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const plugin = (script: string) => {
    file('plugin', `#!/bin/sh\n${script}\n`, 0o700);
    return {
      exec: { apiVersion, command: './plugin', args: ['hunter2'], provideClusterInfo: true },
    };
  };

  it('is found beside the kubeconfig, is told of the cluster, and runs again only after a 401', async () => {
    const [calls, reply] = [file('calls', ''), join(folder, 'reply')];
    const issueToken = (token: string) => file('reply', JSON.stringify({ status: { token } }));
    issueToken('revoked');
    const { name, later } = await open(
      plugin(`echo "$KUBERNETES_EXEC_INFO" >> '${calls}'; cat '${reply}'`),
    );
    issueToken(cluster.tokenOf('other'));
    expect(await name()).toBe('other');
    later();
    await name();
    const told = { apiVersion, spec: { interactive: false, cluster: { server: cluster.url } } };
    const lines = readFileSync(calls, 'utf8').trim().split('\n');
    expect(lines.map((line): unknown => JSON.parse(line))).toMatchObject([told, told]);
  });

  it.each([
    ['echo log in first >&2; exit 3', /failed \(3\): log in first$/],
    ['echo hunter2', /printed no ExecCredential with a token or a certificate$/],
  ])('that does `%s` is named, but not its arguments or output', async (script, message) => {
    const error: unknown = await open(plugin(script)).catch((thrown: unknown) => thrown);
    expect((error as Error).message).toMatch(message);
    expect((error as Error).message).not.toContain('hunter2');
  });
});
