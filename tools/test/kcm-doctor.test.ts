import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '@outtree/controller-framework/component';
import { Node } from '@outtree/controller-framework/kinds';
import {
  isWrite,
  runControllers,
  startCluster,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { KCM_USER } from '../src/managers.js';
import { GATED_CLUSTER, GATES } from '../src/parity/fixtures/gates.js';
import { newCa, saveCa } from '../src/parity/fixtures/pki.js';
import { findServer, RELEASES } from '../src/programs.js';
import { API_VERSION, startAggregatedApi } from './aggregated-api.js';

let cluster: TestCluster;

async function signingFlags(name: string, years?: number, prefix = 'cluster-signing') {
  const { cert, key } = saveCa(cluster.folder, name, await newCa(name, 'p256', years));
  return [`--${prefix}-cert-file=${cert}`, `--${prefix}-key-file=${key}`];
}

/** With the flags that kubeadm gives the manager, unless later ones say otherwise. */
async function run(...flags: string[]) {
  const kubeconfig = cluster.kubeconfigFor(KCM_USER);
  const selects = flags.some((flag) => flag.startsWith('--controllers='));
  const running = runControllers(cluster, kcm, {
    args: [
      'doctor',
      ...['', 'authentication-', 'authorization-'].map((use) => `--${use}kubeconfig=${kubeconfig}`),
      '--leader-elect',
      '--secure-port=10257',
      '--use-service-account-credentials',
      ...(selects ? [] : ['--controllers=*,bootstrapsigner,tokencleaner']),
      `--root-ca-file=${cluster.caFile}`,
      `--service-account-private-key-file=${cluster.serviceAccountKeyFile}`,
      ...(await signingFlags('ca')),
      '--allocate-node-cidrs',
      '--cluster-cidr=10.244.0.0/16',
      ...flags,
    ],
  });
  return { code: await running.exited, output: running.stdout() || running.output() };
}

/** The warnings and errors, each of which must have a remedy and make the exit code 2. */
async function problems(...flags: string[]) {
  const { code, output } = await run('--output=json', ...flags);
  const found = (JSON.parse(output) as { findings: Finding[] }).findings.filter(({ status }) =>
    ['warning', 'error'].includes(status),
  );
  expect(found.filter(({ remedy }) => !remedy)).toEqual([]);
  expect(code).toBe(found.length > 0 ? 2 : 0);
  return found.map((each) => `${each.status} ${each.check}: ${each.message} => ${each.remedy}`);
}

const like = (...patterns: RegExp[]) =>
  patterns.map((each) => expect.stringMatching(each) as string);

it('every controller declares its rights', () => {
  const silent = kcm.controllers.filter((each) => !each.cloudOnly && !each.rights);
  expect(silent.map(({ name }) => name)).toEqual([]);
});

describe('the stock roles have every declared right', () => {
  it.each(RELEASES.slice(0, process.env.OUTTREE_ALL_RELEASES ? -1 : 1))(
    'on %s',
    async (release) => {
      cluster = await startCluster({ apiServer: await findServer('kube-apiserver', release) });
      onTestFinished(() => cluster.stop());
      expect(await problems()).toEqual([]);
      expect(await problems('--emulated-version=1.34')).toEqual(
        expect.arrayContaining(
          like(
            /^warning release: .* may drop fields .*--emulated-version/,
            /^error APIs: resourceclaim-controller would wait for resourceclaims.*--runtime-config=resource.k8s.io\/v1=true/,
          ),
        ),
      );
    },
  );
});

describe('on the newest release, with every gate', () => {
  beforeAll(async () => {
    cluster = await startCluster({ ...GATED_CLUSTER, audit: true, users: { nobody: [] } });
    return () => cluster.stop();
  });

  it('finds nothing wrong with any controller, and stores nothing', async () => {
    const all = '--controllers=*,bootstrapsigner,tokencleaner,selinux-warning-controller';
    const { code, output } = await run(GATES, all);
    expect(output).not.toMatch(/^(warning|error|unchecked)/m);
    const count = kcm.controllers.filter(({ cloudOnly }) => !cloudOnly).length;
    expect(output).toContain(`may do the work of ${count} controllers`);
    expect(code).toBe(0);
    const requests = (await cluster.auditLog()).filter(({ user }) => user === KCM_USER);
    expect(requests.filter(({ decision }) => decision !== 'allow')).toEqual([]);
    const posted = requests.filter(isWrite).map(({ resource }) => resource);
    expect(posted.filter((resource) => !resource?.endsWith('reviews'))).toEqual([]);
  });

  it('prints the report that the manual shows', async () => {
    const undated = (text: string) => text.replace(/\d{4}-\d\d-\d\d/g, 'DATE');
    const manual = readFileSync(new URL('../../docs/doctor.md', import.meta.url), 'utf8');
    const { output } = await run(
      '--controllers=deployment,nodeipam,serviceaccount-token',
      '--use-service-account-credentials=false',
    );
    expect(undated(manual)).toContain(undated(output));
  });

  it("names the right that one controller's role has lost", async () => {
    const role = ['clusterrole', 'system:controller:ttl-controller'];
    const setVerbs = (value: string[]) =>
      cluster.kubectl(
        'patch',
        ...role,
        '--type=json',
        `--patch=${JSON.stringify([{ op: 'add', path: '/rules/0/verbs', value }])}`,
      );
    await setVerbs(['list']);
    onTestFinished(async () => {
      await setVerbs(['patch']);
    });
    await expect
      .poll(() => problems('--controllers=ttl,job'))
      .toEqual(
        like(/for ttl-controller, \S+:kube-system:ttl-controller may not patch nodes => bind/),
      );
  });

  it('names all that an identity without a role lacks', async () => {
    const kubeconfig = cluster.kubeconfigFor('nobody');
    const flags = ['', 'authentication-', 'authorization-'].map(
      (use) => `--${use}kubeconfig=${kubeconfig}`,
    );
    expect(await problems('--controllers=ttl', ...flags)).toEqual(
      like(
        /for the caches, nobody may not list, watch nodes =>/,
        /for events, nobody may not create, patch events =>/,
        /for leader election, nobody may not get, update leases\S+ named kube-controller-manager in kube-system/,
        /for token requests, nobody may not create serviceaccounts\/token named ttl-controller/,
        /for the first leader, nobody may not create leases/,
        /for a new controller, nobody may not create serviceaccounts in kube-system/,
        /authentication: .* may not create tokenreviews.*system:auth-delegator/,
        /authentication: .* may not get configmaps.*extension-apiserver-authentication-reader/,
        /authorization: .* may not create subjectaccessreviews/,
      ),
    );
    expect((await run('--controllers=ttl', ...flags)).output).toMatch(
      /^unchecked rights: the API server did not answer for ttl-controller/m,
    );
  });

  it('sees that the stock role has no right to a Lease elsewhere', async () => {
    const elsewhere = [
      '--leader-elect-resource-namespace=default',
      '--leader-elect-resource-name=x',
    ];
    expect(await problems('--controllers=ttl', ...elsewhere)).toEqual(
      like(/for leader election, .* may not get, update leases\S+ named x in default/),
    );
  });

  it('reports every bad key and certificate at once', async () => {
    const own = (signer: string, years?: number) =>
      signingFlags(signer, years, `cluster-signing-${signer}`);
    const other = saveCa(cluster.folder, 'other', await newCa('other'));
    const leaf = join(cluster.folder, 'leaf.crt');
    writeFileSync(leaf, /[^]*?END CERTIFICATE-+/.exec(readFileSync(cluster.caFile, 'utf8'))![0]);
    const found = await problems(
      '--cluster-signing-cert-file=',
      '--cluster-signing-key-file=',
      ...(await own('kubelet-serving', -1)),
      ...(await own('kubelet-client', 0.02)),
      ...(await own('kube-apiserver-client')),
      `--cluster-signing-kube-apiserver-client-key-file=${other.key}`,
      `--cluster-signing-legacy-unknown-cert-file=${leaf}`,
      `--cluster-signing-legacy-unknown-key-file=${join(cluster.folder, 'apiserver.key')}`,
      `--service-account-private-key-file=${other.key}`,
      `--root-ca-file=${other.cert}`,
      `--client-ca-file=${join(cluster.folder, 'absent')}`,
      `--tls-cert-file=${leaf}`,
      `--tls-private-key-file=${other.key}`,
    );
    expect(found.toSorted()).toEqual(
      like(
        /^error root CA: --root-ca-file does not verify the API server/,
        /^error service account key: the API server does not have the public key/,
        /^error serving: --client-ca-file: cannot read/,
        /^error serving: --tls-cert-file: the key is not that of the certificate/,
        /^error signing CA: --cluster-signing-kube-apiserver-client-key-file: .* is not the key of/,
        /^error signing CA: .*kubelet-serving-cert-file expired on/,
        /^error signing CA: .*legacy-unknown-cert-file is not a CA's/,
        /^warning signing CA: .*kubelet-client-cert-file expires soon/,
      ),
    );
  });

  it('still checks the files when the API server or the kubeconfig is missing', async () => {
    const badKey = `--service-account-private-key-file=${cluster.caFile}`;
    const aboutKey = /^error service account key: .* holds no unencrypted PEM private key/;
    expect(await problems(badKey, '--master=https://127.0.0.1:1')).toEqual(
      like(/^error API server: .*ECONNREFUSED/, aboutKey),
    );
    expect(await problems(badKey, `--kubeconfig=${join(cluster.folder, 'absent')}`)).toEqual(
      like(/^error kubeconfig: --kubeconfig: cannot read/, aboutKey),
    );
  });

  it('counts the pod ranges that the Nodes hold', async () => {
    for (const [name, podCIDR] of Object.entries({ a: '10.244.0.0/24', b: '10.244.1.0/24' }))
      await cluster.client.create(Node, { metadata: { name }, spec: { podCIDR } });
    expect(await problems('--controllers=nodeipam', '--cluster-cidr=10.244.0.0/23')).toEqual(
      like(/^error pod ranges: 10.244.0.0\/23 has 0 of its 2 ranges left/),
    );
  });

  it('names an aggregated API that is down, and a metrics API that an autoscaler lacks', async () => {
    const api = await startAggregatedApi(cluster, { Thing: ['list'] });
    await api.until('up');
    api.refusal = () => 503;
    await cluster.kubectl('create', 'deployment', 'web', '--image=web');
    await cluster.kubectl('autoscale', 'deployment/web', '--max=2');
    await api.until('down');
    expect(await problems()).toEqual(
      like(
        new RegExp(
          `${API_VERSION} is registered and does not answer.*namespace-controller.*apiservice v1.odd`,
        ),
        /metrics.k8s.io is not served.* default\/web .*install metrics-server/,
      ),
    );
    expect(await problems('--controllers=ttl')).toEqual([]);
  });
});
