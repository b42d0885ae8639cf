import {
  type Controller,
  defineController,
  ignoring,
  isAlreadyExists,
  isDeleting,
  isNamespaceGone,
  reconcile,
} from '@outtree/controller-framework';
import { Namespace, ServiceAccount } from '@outtree/controller-framework/kinds';

const ACCOUNT = 'default';

export const defaultServiceAccount: Controller = defineController({
  name: 'serviceaccount-controller',
  aliases: ['serviceaccount'],
  summary: 'Keeps a ServiceAccount named default in every namespace.',
  serviceAccount: 'service-account-controller',
  setup({ cache }) {
    const accounts = cache.metadataOf(ServiceAccount);
    return reconcile(cache.metadataOf(Namespace))
      .named('serviceaccount')
      .watches(accounts, ({ metadata }) =>
        metadata.name === ACCOUNT ? metadata.namespace : undefined,
      )
      .with(async (namespace, { client }) => {
        const metadata = { namespace: namespace.metadata.name, name: ACCOUNT };
        if (isDeleting(namespace) || accounts.get(metadata)) return;
        await client
          .because('AccountMissing')
          .create(ServiceAccount, { metadata })
          .catch(ignoring(isAlreadyExists, isNamespaceGone));
      });
  },
});
