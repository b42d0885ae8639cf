import { readFileSync } from 'node:fs';
import { FakeClock, waitFor } from '@outtree/controller-framework/testing';
import { expect, it } from 'vitest';
import { ClusterTrustBundle, PodCertificateRequest } from '../../src/kinds.js';
import { metricsEndpoint } from '../support.js';
import { serveAsCustom } from './newer-kinds.js';
import { cluster, proxy, runKcm, useOwnCluster } from './own-cluster.js';

const PUBLISHER = 'kube-apiserver-serving-clustertrustbundle-publisher-controller';
const CLEANER = 'podcertificaterequest-cleaner-controller';

useOwnCluster('--runtime-config=certificates.k8s.io/v1=false');

it.each([
  ['1.36', []],
  ['1.31', ['--feature-gates=ClusterTrustBundle=true']],
])('%s with %j runs neither the publisher nor the cleaner', async (release, args) => {
  const kcm = runKcm(release, [`--controllers=${PUBLISHER},${CLEANER}`, ...args]);
  for (const name of [PUBLISHER, CLEANER])
    await expect.poll(() => kcm.output()).toContain(`"Skipping controller" controller="${name}"`);
});

it("1.37 offers the API server's CA as a bundle of v1, and counts its passes", async () => {
  await serveAsCustom(cluster, ClusterTrustBundle, 'v1', ['signerName']);
  const { args, scrape } = await metricsEndpoint();
  const controllers = `--controllers=${PUBLISHER},root-ca-cert-publisher`;
  runKcm('1.37', [controllers, `--root-ca-file=${cluster.caFile}`, ...args]);
  const { url, body } = await waitFor('the bundle', () =>
    proxy.requests.find(
      ({ verb, resource }) => verb === 'create' && resource === 'clustertrustbundles',
    ),
  );
  expect(url.pathname).toBe('/apis/certificates.k8s.io/v1/clustertrustbundles');
  expect(JSON.parse(body)).toMatchObject({
    apiVersion: 'certificates.k8s.io/v1',
    spec: {
      signerName: 'kubernetes.io/kube-apiserver-serving',
      trustBundle: readFileSync(cluster.caFile, 'utf8'),
    },
  });
  // A custom resource cannot have the colons of a bundle's name, so the server refuses this one.
  for (const [prefix, code] of Object.entries({ clustertrustbundle: 422, root_ca_cert: 200 }))
    for (const name of ['total', 'duration_seconds_count'])
      await expect
        .poll(scrape)
        .toContainEqual(
          expect.stringContaining(`${prefix}_publisher_sync_${name}{code="${code}"}`),
        );
});

it('1.37 deletes an old PodCertificateRequest of v1', async () => {
  const Request = await serveAsCustom(cluster, PodCertificateRequest, 'v1');
  await cluster.client.create(Request, { metadata: { namespace: 'default', name: 'old' } });
  const clock = new FakeClock();
  clock.advance(15 * 60_000);
  runKcm('1.37', [`--controllers=${CLEANER}`], clock);
  await expect.poll(() => cluster.client.list(Request)).toEqual([]);
});
