import {
  AddListenerCertificatesCommand,
  DescribeListenerCertificatesCommand,
  type Listener,
  RemoveListenerCertificatesCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { DENIED } from '../../clients/optional-actions.js';
import type { NetworkListener } from '../model/network.js';
import type { Step, Sync } from '../sync.js';

const PURPOSE = 'giving a listener several certificates';

/**
 * The certificates beside the default. Under upstream people add these by hand, so one goes only if
 * the Service has named it while this process ran.
 */
export async function syncCertificates(
  sync: Sync,
  loadBalancer: string,
  { port, certificates }: NetworkListener,
  { ListenerArn }: Listener,
  isNew: boolean,
): Promise<void> {
  const { certificates: named } = sync.history;
  const wanted = certificates.slice(1);
  for (const arn of wanted) named.add(arn);
  if (certificates.length === 0 || named.size === 0) return;

  const read = (): Promise<(string | undefined)[]> =>
    sync.cloud.clients.elbv2.list(
      (Marker) => new DescribeListenerCertificatesCommand({ ListenerArn, Marker }),
      (page) =>
        page.Certificates?.filter((each) => !each.IsDefault).map((each) => each.CertificateArn),
      sync.signal,
    );
  const actual = isNew ? [] : await sync.ifPermitted('DescribeListenerCertificates', PURPOSE, read);
  if (actual === DENIED) {
    // There is nothing to say of a role that could never add any.
    if (wanted.length === 0) named.clear();
    return;
  }

  const step = (action: 'create' | 'delete', CertificateArn: string): Step => {
    const input = { ListenerArn, Certificates: [{ CertificateArn }] };
    const name = `${loadBalancer}:${port}`;
    const target = { action, resource: 'listener certificate', name, api: 'elbv2' } as const;
    return action === 'create'
      ? { ...target, after: CertificateArn, command: new AddListenerCertificatesCommand(input) }
      : {
          ...target,
          before: CertificateArn,
          command: new RemoveListenerCertificatesCommand(input),
        };
  };
  let hasAll = true;
  for (const arn of wanted.filter((each) => !actual.includes(each))) {
    const add = (): Promise<unknown> => sync.apply(step('create', arn));
    const outcome = await sync.part(() =>
      sync.ifPermitted('AddListenerCertificates', PURPOSE, add),
    );
    hasAll &&= outcome !== undefined && outcome !== DENIED;
  }
  // An old certificate serves until the one that renews it does.
  if (!hasAll) return;
  for (const arn of [...named].filter(
    (each) => actual.includes(each) && !certificates.includes(each),
  )) {
    const remove = (): Promise<unknown> => sync.apply(step('delete', arn));
    await sync.ifPermitted(
      'RemoveListenerCertificates',
      'taking a certificate off a listener',
      remove,
    );
  }
}
