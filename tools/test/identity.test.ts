import { generateKeyPairSync, verify, X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import {
  CertificateSigningRequest,
  ClusterTrustBundle,
  ConfigMap,
  PodCertificateRequest,
  Secret,
  ServiceAccount,
} from '@outtree/controller-framework/kinds';
import { FakeClock, waitFor } from '@outtree/controller-framework/testing';
import { beforeAll, describe, expect, it } from 'vitest';
import { base64, newCa, newRequest, saveCa, unbase64 } from '../src/parity/fixtures/pki.js';
import { requestPodCertificate } from '../src/parity/fixtures/pod-certificates.js';
import { type GatedCluster, startGatedCluster } from './gated-cluster.js';

const MINUTE_MS = 60_000;

let h: GatedCluster;
beforeAll(async () => {
  h = await startGatedCluster();
  return () => h.cluster.stop();
});

const signingWith = ({ cert, key }: { cert: string; key: string }) => [
  `--cluster-signing-cert-file=${cert}`,
  `--cluster-signing-key-file=${key}`,
];

async function approvedRequest(trailer = '') {
  const { pem } = await newRequest({ subject: 'CN=ann' });
  const { metadata } = await h.cluster.client.create(CertificateSigningRequest, {
    metadata: { generateName: 'ann-' },
    spec: {
      request: base64(pem + trailer),
      signerName: 'kubernetes.io/kube-apiserver-client',
      usages: ['client auth'],
    },
  });
  await h.cluster.kubectl('certificate', 'approve', metadata.name);
  return async () => (await h.cluster.client.get(CertificateSigningRequest, metadata))?.status;
}

async function issue() {
  const status = await approvedRequest();
  return new X509Certificate(
    unbase64(await waitFor('a certificate', async () => (await status())?.certificate)),
  );
}

async function addTokenSecret(namespace: string, name: string) {
  await h.cluster.client.create(ServiceAccount, { metadata: { namespace, name } });
  const { metadata } = await h.cluster.client.create(Secret, {
    metadata: { namespace, name, annotations: { 'kubernetes.io/service-account.name': name } },
    type: 'kubernetes.io/service-account-token',
  });
  return async (field: string) =>
    unbase64((await h.cluster.client.get(Secret, metadata))?.data?.[field]);
}

describe('signing', () => {
  it('follows the files of the CA, and outlasts a rotation that is half done', async () => {
    const [first, second] = [await newCa('first'), await newCa('second', 'rsa', 0.5)];
    const files = saveCa(h.cluster.folder, 'rotating', first);
    const running = h.run('csrsigning', signingWith(files));
    expect((await issue()).issuer).toBe('CN=first');
    writeFileSync(files.cert, second.pem);
    expect((await issue()).verify(new X509Certificate(first.pem).publicKey)).toBe(true);
    expect(running.output()).toContain('is not the key of');
    writeFileSync(files.key, second.key);
    const [issued, ca] = [await issue(), new X509Certificate(second.pem)];
    expect([issued.verify(ca.publicKey), issued.validTo]).toEqual([true, ca.validTo]);
  });

  it('reads a CA that was saved with a BOM, CRLF and indentation', async () => {
    const { pem, key } = await newCa('pasted');
    const pasted = (text: string) => `\uFEFF${text.replace(/^/gm, '  ').replaceAll('\n', '\r\n')}`;
    h.run(
      'csrsigning',
      signingWith(saveCa(h.cluster.folder, 'pasted', { pem: pasted(pem), key: pasted(key) })),
    );
    expect((await issue()).issuer).toBe('CN=pasted');
  });

  it('fails a request that holds a second one', async () => {
    h.run('csrsigning', signingWith(saveCa(h.cluster.folder, 'ca', await newCa('ca'))));
    const status = await approvedRequest((await newRequest({ subject: 'CN=bob' })).pem);
    await expect
      .poll(async () => (await status())?.conditions?.[1]?.message)
      .toContain('one PEM block');
  });

  it('refuses flags that give no usable CA', async () => {
    const [one, two] = [await newCa('one'), await newCa('two')];
    const save = (pem: string, key: string) =>
      signingWith(saveCa(h.cluster.folder, 'bad', { pem, key }));
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const encrypted = privateKey.export({
      type: 'pkcs8',
      format: 'pem',
      cipher: 'aes-128-cbc',
      passphrase: 'x',
    });
    const cases: [() => string[], string][] = [
      [() => save(one.pem, one.key).slice(1), 'must be given together'],
      [() => save(one.pem, two.key), 'is not the key of'],
      [() => save(one.pem + two.pem, one.key), 'must hold one certificate'],
      [() => save(one.key, one.pem), 'is not a bundle of PEM certificates'],
      [() => save(one.pem, ''), 'holds no unencrypted PEM private key'],
      [() => save(one.pem, encrypted.toString()), 'holds no unencrypted PEM private key'],
      [
        () => [...save(one.pem, one.key), '--cluster-signing-kubelet-client-key-file=x'],
        'cannot be combined',
      ],
    ];
    for (const [args, message] of cases) {
      const running = h.run('csrsigning', args());
      expect(await running.exited).not.toBe(0);
      expect(running.output()).toContain(message);
      expect(running.output()).not.toMatch(/BEGIN|\n\s+at /);
    }
  });

  it('prints no credential in a plan', async () => {
    await addTokenSecret(await h.cluster.createNamespace(), 'robot');
    await approvedRequest();
    const files = saveCa(h.cluster.folder, 'ca', await newCa('ca'));
    const flags = [...signingWith(files), `--service-account-private-key-file=${files.key}`];
    const planning = h.run('csrsigning,serviceaccount-token', ['plan', '--output=json', ...flags]);
    await planning.exited;
    const printed = (field: string) =>
      new RegExp(`"${field}": ?"([^"]+)"`).exec(planning.stdout())?.[1];
    expect(planning.stdout()).toMatch(/"resource": ?"Certificate"/);
    expect(printed('certificate')).toBeUndefined();
    expect(printed('token')).toContain('hidden');
  });
});

describe('a file that changes', () => {
  it('gives a new root CA to ConfigMaps, token Secrets and the trust bundle, unless it is broken', async () => {
    const { client, namespace } = await h.newPlace();
    const [first, second] = [await newCa('first'), await newCa('second')];
    const { cert, key } = saveCa(h.cluster.folder, 'root', first);
    const clock = new FakeClock();
    const running = h.run(
      'root-ca-cert-publisher,serviceaccount-token,kube-apiserver-serving-clustertrustbundle-publisher-controller',
      [`--root-ca-file=${cert}`, `--service-account-private-key-file=${key}`],
      clock,
    );
    const untilPublished = async (
      pem: string,
      place: string,
      secret: (field: string) => Promise<string>,
    ) => {
      const published = async () => [
        (await client.get(ConfigMap, { namespace: place, name: 'kube-root-ca.crt' }))?.data?.[
          'ca.crt'
        ],
        await secret('ca.crt'),
        ...(await client.list(ClusterTrustBundle)).map(({ spec }) => spec.trustBundle),
      ];
      await expect.poll(published).toEqual([pem, pem, pem]);
    };
    const secret = await addTokenSecret(namespace, 'robot');
    await untilPublished(first.pem, namespace, secret);
    const token = await secret('token');

    writeFileSync(cert, second.pem + second.key);
    clock.advance(10_000);
    await expect.poll(() => running.output()).toContain('holds a private key');
    const later = await h.cluster.createNamespace();
    await untilPublished(first.pem, later, await addTokenSecret(later, 'robot'));

    writeFileSync(cert, second.pem);
    clock.advance(10_000);
    await untilPublished(second.pem, namespace, secret);
    expect(await secret('token')).toBe(token);
  });

  it('gives a new key to the next token, unless it is broken', async () => {
    const namespace = await h.cluster.createNamespace();
    const [first, second] = [await newCa('first'), await newCa('second')];
    const { key } = saveCa(h.cluster.folder, 'tokens', first);
    const running = h.run('serviceaccount-token', [`--service-account-private-key-file=${key}`]);
    const signerOf = async (name: string) => {
      const secret = await addTokenSecret(namespace, name);
      const token = await waitFor('a token', () => secret('token'));
      const dot = token.lastIndexOf('.');
      const [signed, signature] = [
        Buffer.from(token.slice(0, dot)),
        Buffer.from(token.slice(dot + 1), 'base64url'),
      ];
      return [first, second].find((ca) =>
        verify('sha256', signed, { key: ca.key, dsaEncoding: 'ieee-p1363' }, signature),
      );
    };
    expect(await signerOf('before')).toBe(first);
    writeFileSync(key, second.key.slice(0, 80));
    expect(await signerOf('during')).toBe(first);
    expect(running.output()).toContain('Cannot reload the ServiceAccount key');
    writeFileSync(key, second.key);
    expect(await signerOf('after')).toBe(second);
  });
});

// Upstream's first pass comes before its cache is filled, and its next an hour later: too late to compare.
it('deletes a request with its certificate, or an hour after its answer', async () => {
  const issuedBy = async (name: string, years: number) => {
    const running = h.run(
      'csrsigning',
      signingWith(saveCa(h.cluster.folder, name, await newCa(name, 'p256', years))),
    );
    const status = await approvedRequest();
    await waitFor('a certificate', async () => (await status())?.certificate);
    await running.stop();
    return status;
  };
  const twentyMinutes = 20 / (365 * 24 * 60);
  const [lasting, brief] = [await issuedBy('lasting', 1), await issuedBy('brief', twentyMinutes)];
  const clock = new FakeClock();
  clock.advance(30 * MINUTE_MS);
  h.run('csrcleaner', [], clock);
  await expect.poll(brief).toBeUndefined();
  expect(await lasting()).toBeDefined();
  clock.advance(60 * MINUTE_MS);
  await expect.poll(lasting).toBeUndefined();
});

it('deletes a request that was denied long ago at its start', async () => {
  const { pem } = await newRequest({ subject: 'CN=ann' });
  const request = await h.cluster.client.create(CertificateSigningRequest, {
    metadata: { name: 'denied' },
    spec: { request: base64(pem), signerName: 'example.com/signer', usages: ['client auth'] },
  });
  const conditions = [{ type: 'Denied', status: 'True', lastUpdateTime: '2020-01-01T00:00:00Z' }];
  await h.cluster.client.patch(
    CertificateSigningRequest,
    request,
    { status: { conditions } },
    { subresource: 'approval' },
  );
  h.run('csrcleaner');
  await expect
    .poll(() => h.cluster.client.get(CertificateSigningRequest, request.metadata))
    .toBeUndefined();
});

it('deletes a PodCertificateRequest after 15 minutes', async () => {
  const { client, namespace } = await h.newPlace();
  const { metadata } = await requestPodCertificate({ client, namespace });
  const clock = new FakeClock();
  clock.advance(12 * MINUTE_MS);
  const running = h.run('podcertificaterequest-cleaner-controller', ['-v=4'], clock);
  await expect.poll(() => running.output()).toContain('Reconciled');
  expect(await client.get(PodCertificateRequest, metadata)).toBeDefined();
  clock.advance(3 * MINUTE_MS);
  await expect.poll(() => client.get(PodCertificateRequest, metadata)).toBeUndefined();
});
