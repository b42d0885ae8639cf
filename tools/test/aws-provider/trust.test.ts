import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer, type IncomingMessage, type Server } from 'node:http';
import { createServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { devNull, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { awsProvider } from '@outtree/aws-provider';
import { CloudConfigError } from '@outtree/cloud-provider-api';
import * as x509 from '@peculiar/x509';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { recordingCall } from './harness.js';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const ROLE = 'arn:aws:iam::123456789012:role/ccm';
const DAMAGED = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';

async function issue(name: string, issuer?: { name: string; signingKey: webcrypto.CryptoKey }) {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const addresses = [
    { type: 'ip', value: '127.0.0.1' },
    { type: 'dns', value: 'localhost' },
  ] as const;
  const certificate = await x509.X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: `CN=${issuer?.name ?? name}`,
    publicKey: keys.publicKey,
    signingKey: issuer?.signingKey ?? keys.privateKey,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - 60_000),
    extensions: [
      name === 'server'
        ? new x509.SubjectAlternativeNameExtension([...addresses])
        : new x509.BasicConstraintsExtension(true, undefined, true),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { name, signingKey: keys.privateKey, key, cert: `${certificate.toString('pem')}\n` };
}

const root = await issue('root');
const intermediate = await issue('intermediate', root);
const server = await issue('server', intermediate);
const stranger = await issue('stranger');
const identity = { key: server.key, cert: server.cert + intermediate.cert };

let home: string;
let port: number;
let actions: string[];

function file(name: string, content: string) {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

function setEnv(env: Record<string, string | undefined>) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

async function listen(listener: Server) {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  return (listener.address() as AddressInfo).port;
}

/** Enough of EC2 and STS to tell which calls got through. */
async function reply(request: IncomingMessage) {
  const action = new URLSearchParams(await text(request)).get('Action')!;
  actions.push(action);
  const instances =
    '<instancesSet><item><instanceId>i-0123456789abcdef0</instanceId></item></instancesSet>';
  if (action === 'DescribeInstances')
    return `<${action}Response><reservationSet><item>${instances}</item></reservationSet></${action}Response>`;
  const credentials = `<AccessKeyId>a</AccessKeyId><SecretAccessKey>b</SecretAccessKey><SessionToken>c</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>`;
  return `<${action}Response><${action}Result><Credentials>${credentials}</Credentials></${action}Result></${action}Response>`;
}

beforeEach(async () => {
  home = mkdtempSync(join(tmpdir(), 'outtree-'));
  actions = [];
  port = await listen(
    createServer(
      identity,
      (request, response) => void reply(request).then((body) => response.end(body)),
    ),
  );
  for (const name of Object.keys(process.env))
    if (/^AWS_(?!SDK_JS)|_PROXY$/i.test(name)) vi.stubEnv(name, undefined);
  setEnv({
    HOME: home,
    SSL_CERT_FILE: devNull,
    SSL_CERT_DIR: devNull,
    AWS_ENDPOINT_URL: `https://127.0.0.1:${port}`,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ROLE_ARN: ROLE,
    AWS_WEB_IDENTITY_TOKEN_FILE: file('token', 'token'),
  });
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

const ALL = ['AssumeRoleWithWebIdentity', 'AssumeRole', 'DescribeInstances'];

/** Resolves to the calls that arrived. */
async function callEc2() {
  const config = `[Global]\nRegion = us-east-1\nVPC = vpc-1\nKubernetesClusterID = a\nRoleARN = ${ROLE}`;
  const call = recordingCall();
  const provider = await awsProvider.create(
    {
      config: { path: 'cloud.conf', text: config },
      clusterName: 'kubernetes',
      log: { info: vi.fn(), warn: vi.fn() },
      clock: { now: Date.now, sleep: () => Promise.resolve() },
    },
    call,
  );
  onTestFinished(() => provider.close?.());
  const node = { metadata: { name: 'a' }, spec: { providerID: 'aws:///a/i-0123456789abcdef0' } };
  await provider.instances!.state(node, call);
  return [...new Set(actions)];
}

test.each<[string, () => Record<string, string>]>([
  ['a root in AWS_CA_BUNDLE', () => ({ AWS_CA_BUNDLE: file('ca', root.cert) })],
  ['an intermediate', () => ({ AWS_CA_BUNDLE: file('ca', intermediate.cert) })],
  ["the server's own certificate", () => ({ AWS_CA_BUNDLE: file('ca', server.cert) })],
  [
    'an indented one with CRLF, after a damaged one',
    () => ({
      AWS_CA_BUNDLE: file('ca', `\ufeff${DAMAGED}${root.cert}`.replaceAll('\n', '\r\n  ')),
    }),
  ],
  ['SSL_CERT_FILE', () => ({ SSL_CERT_FILE: file('ca', intermediate.cert) })],
  [
    'SSL_CERT_DIR',
    () => ({ SSL_CERT_DIR: `${home}/absent:${dirname(file('certs/any', root.cert))}` }),
  ],
  [
    "the default profile's ca_bundle",
    () => ({
      HOME: join(file('.aws/config', `[default]\nca_bundle = ${file('ca', root.cert)}`), '../..'),
    }),
  ],
  [
    "a named profile's ca_bundle",
    () => ({
      AWS_PROFILE: 'a.b',
      AWS_CONFIG_FILE: file(
        'config',
        `[ profile  a.b ]\r\nCA_Bundle = ${file('ca', root.cert)} ; ours\r\n[default]\r\nca_bundle = absent\r\n`,
      ),
    }),
  ],
  [
    'AWS_CA_BUNDLE before ca_bundle',
    () => ({
      AWS_CA_BUNDLE: file('ca', root.cert),
      AWS_CONFIG_FILE: file('config', '[default]\nca_bundle = absent'),
    }),
  ],
])('calls for credentials and to EC2 trust %s', async (_what, env) => {
  setEnv(env());
  expect(await callEc2()).toEqual(ALL);
});

test.each<[string, () => Record<string, string>]>([
  ['an unknown authority', () => ({})],
  [
    "the system's authority, once AWS_CA_BUNDLE names another",
    () => ({ SSL_CERT_FILE: file('system', root.cert), AWS_CA_BUNDLE: file('ca', stranger.cert) }),
  ],
])('no call goes to a server under %s', async (_what, env) => {
  setEnv(env());
  await expect(callEc2()).rejects.toThrow(/certificate/);
  expect(actions).toEqual([]);
});

test.each([
  [undefined, /ENOENT/],
  [DAMAGED, /holds no PEM certificate/],
  ['x'.repeat(5_000_000), /at most 4 MiB/],
])('a bundle that cannot be used stops the start (%#)', async (content, message) => {
  setEnv({ AWS_CA_BUNDLE: content === undefined ? join(home, 'ca') : file('ca', content) });
  const failure = expect(callEc2()).rejects;
  await failure.toThrow(CloudConfigError);
  await failure.toThrow(new RegExp(`^AWS_CA_BUNDLE: cannot use .*/ca: .*${message.source}`));
});

async function startProxy(scheme: string) {
  const hosts = new Set<string>();
  const proxy = scheme === 'https' ? createServer(identity) : createHttpServer();
  proxy.on('connect', (request: IncomingMessage, near: Duplex) => {
    hosts.add(request.url!.split(':')[0]!);
    const far = connect(port, '127.0.0.1');
    near.on('error', () => far.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    far.on('error', () => near.destroy());
    near.pipe(far).pipe(near);
  });
  setEnv({ HTTPS_PROXY: `${scheme}://127.0.0.1:${await listen(proxy)}` });
  return hosts;
}

test.each(['http', 'https'])('the same holds through an %s proxy', async (scheme) => {
  const hosts = await startProxy(scheme);
  setEnv({ AWS_CA_BUNDLE: file('ca', stranger.cert) });
  await expect(callEc2()).rejects.toThrow(/certificate/);
  file('ca', intermediate.cert);
  expect([await callEc2(), [...hosts]]).toEqual([ALL, ['127.0.0.1']]);
});

test.each([
  ['localhost', '127.0.0.1'],
  ['127.0.0.1', 'localhost'],
])('NO_PROXY=%s applies to the host that each call goes to', async (NO_PROXY, proxied) => {
  const hosts = await startProxy('http');
  setEnv({
    NO_PROXY,
    AWS_CA_BUNDLE: file('ca', server.cert),
    AWS_ENDPOINT_URL_STS: `https://localhost:${port}`,
  });
  expect([await callEc2(), [...hosts]]).toEqual([ALL, [proxied]]);
});
