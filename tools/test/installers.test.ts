import { execFile } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  CertificateSigningRequest,
  ConfigMap,
  Node,
  Secret,
} from '@outtree/controller-framework/kinds';
import {
  connect,
  findProgram,
  freePort,
  Kubelets,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { base64, newRequest, type PemPair, unbase64 } from '../src/parity/fixtures/pki.js';
import { ourBinary } from '../src/programs.js';

const K = mkdtempSync(join(tmpdir(), 'outtree-kubeadm-'));
const [TOKEN_ID, TOKEN_SECRET] = ['abcdef', '0123456789abcdef'];
const KUBECONFIG = `${K}/controller-manager.conf`;

const COMMAND_LINES = {
  kubeadm: `
    --authentication-kubeconfig=${KUBECONFIG} --authorization-kubeconfig=${KUBECONFIG}
    --bind-address=127.0.0.1 --client-ca-file=${K}/pki/ca.crt --cluster-name=kubernetes
    --cluster-signing-cert-file=${K}/pki/ca.crt --cluster-signing-key-file=${K}/pki/ca.key
    --controllers=*,bootstrapsigner,tokencleaner --kubeconfig=${KUBECONFIG} --leader-elect=true
    --requestheader-client-ca-file=${K}/pki/front-proxy-ca.crt --root-ca-file=${K}/pki/ca.crt
    --service-account-private-key-file=${K}/pki/sa.key --use-service-account-credentials=true
    --allocate-node-cidrs=true --cluster-cidr=100.96.0.0/11 --service-cluster-ip-range=10.96.0.0/16`,
  kops: `
    --allocate-node-cidrs=true --attach-detach-reconcile-sync-period=1m0s
    --authentication-kubeconfig=${KUBECONFIG} --authorization-kubeconfig=${KUBECONFIG}
    --cloud-config=${K}/in-tree-cloud.config --cloud-provider=external --cluster-cidr=100.96.0.0/11
    --cluster-name=test.example.com --cluster-signing-cert-file=${K}/pki/ca.crt
    --cluster-signing-key-file=${K}/pki/ca.key --configure-cloud-routes=false
    --feature-gates=RotateKubeletServerCertificate=true --flex-volume-plugin-dir=${K}/flex
    --kubeconfig=${KUBECONFIG} --leader-elect=true --root-ca-file=${K}/pki/ca.crt
    --service-account-private-key-file=${K}/pki/sa.key --tls-cert-file=${K}/pki/apiserver.crt
    --tls-private-key-file=${K}/pki/apiserver.key --use-service-account-credentials=true --v=2
    --bind-address=127.0.0.1`,
};

let cluster: TestCluster;
let kubelets: Kubelets;
/** Under this name, the API server presents the certificate that kubeadm made. */
let server: string;

async function kubeadmPhase(...args: string[]) {
  const config = `--config=${K}/kubeadm.yaml`;
  await promisify(execFile)(await findProgram('kubeadm'), ['init', 'phase', ...args, config]);
}

function pointAtCluster(path: string) {
  const config = parse(readFileSync(path, 'utf8')) as {
    clusters: [{ cluster: { server: string } }];
  };
  config.clusters[0].cluster.server = server;
  writeFileSync(path, stringify(config));
}

beforeAll(async () => {
  const apiVersion = 'kubeadm.k8s.io/v1beta4';
  const documents = [
    {
      apiVersion,
      kind: 'InitConfiguration',
      // kubeadm refuses a loopback address. This one is only written into files, and replaced.
      localAPIEndpoint: { advertiseAddress: '192.0.2.1' },
      nodeRegistration: { name: 'control-plane', criSocket: `unix://${K}/none.sock` },
      bootstrapTokens: [{ token: `${TOKEN_ID}.${TOKEN_SECRET}` }],
    },
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      kubernetesVersion: 'v1.34.3',
      certificatesDir: `${K}/pki`,
      controlPlaneEndpoint: 'localhost',
    },
  ];
  writeFileSync(`${K}/kubeadm.yaml`, documents.map((each) => stringify(each)).join('---\n'));
  writeFileSync(`${K}/in-tree-cloud.config`, '[global]\n');
  for (const name of ['ca', 'apiserver', 'front-proxy-ca']) await kubeadmPhase('certs', name);
  await promisify(execFile)(await findProgram('kubeadm'), [
    'init',
    'phase',
    'certs',
    'sa',
    `--cert-dir=${K}/pki`,
  ]);
  for (const name of ['controller-manager', 'super-admin'])
    await kubeadmPhase('kubeconfig', name, `--kubeconfig-dir=${K}`);
  cluster = await startCluster({
    audit: true,
    serviceAccountAdmission: true,
    apiServerFlags: [
      '--authorization-mode=Node',
      '--enable-admission-plugins=NodeRestriction',
      '--enable-bootstrap-token-auth',
      `--client-ca-file=${K}/pki/ca.crt`,
      `--requestheader-client-ca-file=${K}/pki/front-proxy-ca.crt`,
      '--requestheader-username-headers=X-Remote-User',
      `--service-account-key-file=${K}/pki/sa.pub`,
      `--tls-sni-cert-key=${K}/pki/apiserver.crt,${K}/pki/apiserver.key:localhost`,
    ],
  });
  server = cluster.url.replace('127.0.0.1', 'localhost');
  for (const path of [KUBECONFIG, `${K}/super-admin.conf`]) pointAtCluster(path);
  await kubeadmPhase('bootstrap-token', `--kubeconfig=${K}/super-admin.conf`);
  kubelets = new Kubelets(cluster);
  await kubelets.addNode('control-plane');
  return async () => {
    await cluster.stop();
    rmSync(K, { recursive: true });
  };
});

async function clientAs(user: object) {
  const path = join(mkdtempSync(join(K, 'user-')), 'kubeconfig');
  const config = {
    clusters: [{ name: 'c', cluster: { server, 'certificate-authority': `${K}/pki/ca.crt` } }],
    users: [{ name: 'u', user }],
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'u' } }],
    'current-context': 'c',
  };
  writeFileSync(path, stringify(config));
  const { client, close } = await connect(path);
  onTestFinished(close);
  return client;
}

/** Asks for a node's certificate as this user, and resolves to the user that it makes. */
async function requestCertificate(user: object, nodeName: string) {
  const client = await clientAs(user);
  const { pem, key }: PemPair = await newRequest({
    subject: `O=system:nodes, CN=system:node:${nodeName}`,
  });
  const { metadata } = await client.create(CertificateSigningRequest, {
    metadata: { generateName: 'csr-' },
    spec: {
      request: base64(pem),
      signerName: 'kubernetes.io/kube-apiserver-client-kubelet',
      usages: ['digital signature', 'client auth'],
    },
  });
  const certificate = await waitFor(
    'the certificate',
    async () => (await client.get(CertificateSigningRequest, metadata))?.status.certificate,
  );
  return { 'client-certificate-data': certificate, 'client-key-data': base64(key) };
}

async function isHealthy(port: number) {
  // Like the kubelet's probe, it checks no certificate.
  const request = get(`https://127.0.0.1:${port}/healthz`, {
    rejectUnauthorized: false,
    agent: false,
  });
  const [response] = (await once(request, 'response').catch(() => [])) as IncomingMessage[];
  return response?.resume().statusCode === 200;
}

describe.each(Object.entries(COMMAND_LINES))('the command line of %s', (installer, commandLine) => {
  let kcm: ReturnType<typeof startProcess>;
  let earlierRequests: number;
  beforeAll(async () => {
    earlierRequests = (await cluster.auditLog()).length;
    const port = await freePort();
    const args = [...commandLine.trim().split(/\s+/), `--secure-port=${port}`];
    kcm = startProcess(process.execPath, [ourBinary('kcm'), ...args]);
    await kcm.waitFor('it is healthy', () => isHealthy(port));
    return async () => expect(await kcm.stop('SIGTERM')).toBe(0);
  });

  // kOps does not turn the bootstrap signer on.
  if (installer === 'kubeadm')
    it('lets a node trust cluster-info by its token alone', async () => {
      const name = { namespace: 'kube-public', name: 'cluster-info' };
      const data = await waitFor('the signature', async () => {
        const info = await cluster.client.get(ConfigMap, name);
        return info?.data?.[`jws-kubeconfig-${TOKEN_ID}`] && info.data;
      });
      const [header, , signature] = data[`jws-kubeconfig-${TOKEN_ID}`]!.split('.');
      const signed = `${header}.${Buffer.from(data.kubeconfig!).toString('base64url')}`;
      expect(signature).toBe(createHmac('sha256', TOKEN_SECRET).update(signed).digest('base64url'));
    });

  it('lets a kubelet join by bootstrap token, and renew its certificate', async () => {
    const name = `${installer}-worker`;
    const joined = await requestCertificate({ token: `${TOKEN_ID}.${TOKEN_SECRET}` }, name);
    await (await clientAs(joined)).create(Node, { metadata: { name } });
    const renewed = await clientAs(await requestCertificate(joined, name));
    await expect
      .poll(async () => (await renewed.get(Node, { name }))?.spec.podCIDR)
      .toMatch(/^100\.96\./);
  });

  it('issues a token that works, and removes it with its namespace', async () => {
    const namespace = await cluster.createNamespace(installer);
    await cluster.kubectl('create', 'serviceaccount', 'robot', `--namespace=${namespace}`);
    const { metadata } = await cluster.client.create(Secret, {
      metadata: {
        namespace,
        name: 'robot',
        annotations: { 'kubernetes.io/service-account.name': 'robot' },
      },
      type: 'kubernetes.io/service-account-token',
    });
    const token = unbase64(
      await waitFor(
        'the token',
        async () => (await cluster.client.get(Secret, metadata))?.data?.token,
      ),
    );
    expect(await (await clientAs({ token })).getPath('/apis')).toHaveProperty('groups');
    expect(kcm.output()).not.toContain(token);
    expect(kcm.output()).not.toContain(TOKEN_SECRET);
    // Admission answers 403 to a create in a namespace that is going, so none may be under way.
    for (const made of ['serviceaccount/default', 'configmap/kube-root-ca.crt'])
      await cluster.kubectl('wait', '--for=create', made, `--namespace=${namespace}`);
    await cluster.kubectl('delete', 'namespace', namespace, '--timeout=90s');
  });

  it('runs an application, and removes it', async () => {
    const namespace = await cluster.createNamespace(installer);
    const kubectl = (line: string) =>
      cluster.kubectl(`--namespace=${namespace}`, ...line.split(' '));
    await kubectl('wait --for=create serviceaccount/default --timeout=60s');
    await kubectl('create deployment web --image=web --replicas=2');
    await kubectl('expose deployment web --port=80');
    await kubectl('create poddisruptionbudget web --selector=app=web --min-available=1');
    await kubectl('wait --for=jsonpath={.status.disruptionsAllowed}=1 pdb/web --timeout=60s');
    await kubectl('delete deployment web --cascade=foreground --timeout=60s');
  });

  it("passes kcm doctor, with the installer's own keys and certificates", async () => {
    const args = [ourBinary('kcm'), 'doctor', ...commandLine.trim().split(/\s+/)];
    const doctor = startProcess(process.execPath, args);
    expect(await doctor.exited, doctor.output()).toBe(0);
    expect(doctor.output()).toMatch(/^ok +kubeconfig: its client certificate is valid/m);
    expect(doctor.output()).not.toContain('unchecked');
  });

  it('gets no 403 under the stock RBAC', async () => {
    const log = (await cluster.auditLog()).slice(earlierRequests);
    expect(log.map(({ user }) => user)).toEqual(
      expect.arrayContaining([
        'system:kube-controller-manager',
        'system:serviceaccount:kube-system:certificate-controller',
      ]),
    );
    expect(log.filter(({ code }) => code === 403)).toEqual([]);
  });
});
