import { createHash } from 'node:crypto';
import {
  type Client,
  type Controller,
  defineController,
  discover,
  isDeleting,
  type Kind,
  type Loop,
  reconcileKeys,
  requeueAfter,
  skip,
} from '@outtree/controller-framework';
import { ClusterTrustBundle } from '@outtree/controller-framework/kinds';
import { RootCa, rootCaFlags } from './root-ca.js';

const SIGNER = 'kubernetes.io/kube-apiserver-serving';
const VERSIONS = ['certificates.k8s.io/v1beta1', 'certificates.k8s.io/v1alpha1'];
const REDISCOVERY_MS = 60_000;

export const trustBundlePublisher: Controller = defineController({
  name: 'kube-apiserver-serving-clustertrustbundle-publisher-controller',
  summary: `Keeps the API server's CA in the one ClusterTrustBundle of ${SIGNER}.`,
  serviceAccount: 'kube-apiserver-serving-clustertrustbundle-publisher',
  gates: ['ClusterTrustBundle'],
  removals: {
    BundleOutdated:
      "A ClusterTrustBundle of the API server's signer, other than that of the current CA.",
  },
  flags: rootCaFlags,
  setup(setup) {
    const rootCa = new RootCa(setup);
    if (!rootCa.value) return skip('neither --root-ca-file nor the kubeconfig has a CA');
    let kind: Kind<ClusterTrustBundle> | undefined;
    const loop: Loop = reconcileKeys(SIGNER)
      .named('ca_cert_publisher_cluster_trust_bundles')
      .onStart((queue, signal) => rootCa.follow(signal, () => queue.add(SIGNER)))
      .withKey(async (_key, { client, log, signal }) => {
        if (!kind) {
          kind = await servedVersion(client);
          if (!kind) {
            log.info('The API server does not serve ClusterTrustBundles; see its --runtime-config');
            return requeueAfter(REDISCOVERY_MS);
          }
          const bundles = setup.cache.openMetadata(kind);
          bundles.store.subscribe(() => loop.add(SIGNER));
          await bundles.settled(signal);
        }
        return publish(rootCa.value, kind, client);
      });
    return loop;
  },
});

async function servedVersion(client: Client): Promise<Kind<ClusterTrustBundle> | undefined> {
  const served = (await discover(client)).kinds
    .filter(({ plural }) => plural === ClusterTrustBundle.plural)
    .map(({ apiVersion }) => apiVersion);
  const apiVersion = VERSIONS.find((version) => served.includes(version));
  return apiVersion === undefined ? undefined : { ...ClusterTrustBundle, apiVersion };
}

/** The new bundle is there before the old ones go, so that no pod is left without one. */
async function publish(
  trustBundle: string,
  kind: Kind<ClusterTrustBundle>,
  client: Client,
): Promise<void> {
  const digest = createHash('sha256').update(trustBundle).digest('hex').slice(0, 24);
  const name = `${SIGNER.replace('/', ':')}:${digest}`;
  const spec = { signerName: SIGNER, trustBundle };
  const bundles = await client.list(kind, { fieldSelector: { 'spec.signerName': SIGNER } });
  const current = bundles.find(({ metadata }) => metadata.name === name);
  if (!current) await client.because('BundleMissing').create(kind, { metadata: { name }, spec });
  else if (current.spec.trustBundle !== trustBundle)
    await client.because('BundleOutdated').update(kind, { ...current, spec });
  for (const other of bundles)
    if (other !== current && !isDeleting(other))
      await client.because('BundleOutdated').delete(kind, other);
}
