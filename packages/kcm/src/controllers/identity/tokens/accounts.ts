import {
  annotationOf,
  type Cache,
  type KubeObject,
  type NamespacedObject,
  type ObjectName,
  type Projection,
  type Store,
} from '@outtree/controller-framework';
import { ServiceAccount } from '@outtree/controller-framework/kinds';

const ACCOUNT_NAME = 'kubernetes.io/service-account.name';
export const ACCOUNT_UID = 'kubernetes.io/service-account.uid';
export const TOKEN_SECRETS = { fieldSelector: { type: 'kubernetes.io/service-account-token' } };

export type AccountView = Projection<ServiceAccount, Pick<ServiceAccount, 'secrets'>>;

function projectAccount({ secrets }: ServiceAccount): Pick<ServiceAccount, 'secrets'> {
  return { secrets };
}

export function accountsIn(cache: Cache): Store<AccountView> {
  return cache.of(ServiceAccount, { project: projectAccount });
}

/** The ServiceAccount that a token Secret names. The API server refuses one that names none. */
export function accountNameOf(secret: NamespacedObject): ObjectName {
  return { namespace: secret.metadata.namespace, name: annotationOf(secret, ACCOUNT_NAME) ?? '' };
}

/** The account, unless the Secret was made for an earlier one of that name. */
export function ifHolder<A extends KubeObject>(
  account: A | undefined,
  secret: KubeObject,
): A | undefined {
  const uid = annotationOf(secret, ACCOUNT_UID);
  return !uid || uid === account?.metadata.uid ? account : undefined;
}

export function listsSecret(account: AccountView | undefined, name: string): boolean {
  return account?.secrets?.some((reference) => reference.name === name) ?? false;
}
