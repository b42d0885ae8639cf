import {
  annotationOf,
  type Controller,
  defineController,
  ignoring,
  isDeleting,
  isEqual,
  isNamespaceGone,
  reconcile,
} from '@outtree/controller-framework';
import { ConfigMap, Namespace } from '@outtree/controller-framework/kinds';
import { withAnnotations } from '../../labels.js';
import { publisherMetrics } from './publisher-metrics.js';
import { RootCa, rootCaFlags } from './root-ca.js';

const BUNDLE = 'kube-root-ca.crt';
const DESCRIPTION = 'kubernetes.io/description';
const annotations = {
  [DESCRIPTION]:
    'The certificates that verify the API server at its in-cluster address, and nothing else.',
};

export const rootCaPublisher: Controller = defineController({
  name: 'root-ca-certificate-publisher-controller',
  aliases: ['root-ca-cert-publisher'],
  summary: `Keeps the API server's CA in the ConfigMap ${BUNDLE} of every namespace.`,
  serviceAccount: 'root-ca-cert-publisher',
  flags: rootCaFlags,
  setup(setup) {
    const rootCa = new RootCa(setup);
    const namespaces = setup.cache.metadataOf(Namespace);
    const bundles = setup.cache.of(ConfigMap, { fieldSelector: { 'metadata.name': BUNDLE } });
    const measured = publisherMetrics(setup, 'root_ca_cert_publisher');
    return reconcile(namespaces)
      .named('root_ca_cert_publisher')
      .watches(bundles, (bundle) => bundle.metadata.namespace)
      .onStart(rootCa.queuing(() => namespaces.keys()))
      .with((namespace, { client }) =>
        measured(async () => {
          if (isDeleting(namespace)) return;
          const name = { namespace: namespace.metadata.name, name: BUNDLE };
          const data = { 'ca.crt': rootCa.value };
          const bundle = bundles.get(name);
          if (!bundle) {
            await client
              .because('BundleMissing')
              .create(ConfigMap, { metadata: { ...name, annotations }, data })
              .catch(ignoring(isNamespaceGone));
          } else if (!isEqual(bundle.data, data) || !annotationOf(bundle, DESCRIPTION)) {
            const updated = { ...withAnnotations(bundle, annotations), data };
            await client.because('BundleOutdated').update(ConfigMap, updated);
          }
        }),
      );
  },
});
