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
 * Runs `listen`, which makes or changes the listener, and sees to the certificates beside its default.
 * Each comes before another goes. Under upstream people add them by hand, so one goes only if the
 * Service has named it while this process ran.
 */
export async function withCertificates(
  sync: Sync,
  loadBalancer: string,
  wanted: NetworkListener,
  actual: Listener | undefined,
  listen: (wanted: NetworkListener) => Promise<Listener>,
): Promise<void> {
  const { certificates } = wanted;
  const { certificates: named } = sync.history;
  const further = certificates.slice(1);
  for (const arn of further) named.add(arn);
  const name = `${loadBalancer}:${wanted.port}`;
  if (actual?.Protocol !== 'TLS' || certificates.length === 0 || named.size === 0) {
    await add(sync, name, await listen(wanted), further);
    return;
  }

  const present = await sync.part(() => read(sync, actual));
  const missing = further.filter((arn) => !present?.includes(arn));
  const hasAll = present !== undefined && (await add(sync, name, actual, missing));
  const oldDefault = further.find((arn) => arn === actual.Certificates?.[0]?.CertificateArn);
  await listen(hasAll || !oldDefault ? wanted : { ...wanted, certificates: [oldDefault] });
  // There is nothing more to say of a role that could never add any.
  if (!present && further.length === 0) named.clear();
  if (!hasAll) return;
  for (const arn of present.filter((each) => named.has(each) && !certificates.includes(each))) {
    const remove = (): Promise<unknown> => sync.apply(step('delete', name, actual, arn));
    const purpose = 'taking a certificate off a listener';
    await sync.part(() => sync.ifPermitted('RemoveListenerCertificates', purpose, remove));
  }
}

async function read(sync: Sync, { ListenerArn }: Listener): Promise<string[] | undefined> {
  const found = await sync.ifPermitted('DescribeListenerCertificates', PURPOSE, () =>
    sync.cloud.clients.elbv2.list(
      (Marker) => new DescribeListenerCertificatesCommand({ ListenerArn, Marker }),
      (page) => page.Certificates?.filter((each) => !each.IsDefault),
      sync.signal,
    ),
  );
  return found === DENIED ? undefined : found.flatMap((each) => each.CertificateArn ?? []);
}

/** Resolves to whether the listener took them all. */
async function add(
  sync: Sync,
  name: string,
  listener: Listener,
  arns: readonly string[],
): Promise<boolean> {
  let hasAll = true;
  for (const arn of arns) {
    const request = (): Promise<unknown> => sync.apply(step('create', name, listener, arn));
    const outcome = await sync.part(() =>
      sync.ifPermitted('AddListenerCertificates', PURPOSE, request),
    );
    hasAll &&= outcome !== undefined && outcome !== DENIED;
  }
  return hasAll;
}

function step(
  action: 'create' | 'delete',
  name: string,
  { ListenerArn }: Listener,
  arn: string,
): Step {
  const input = { ListenerArn, Certificates: [{ CertificateArn: arn }] };
  const target = { action, resource: 'listener certificate', name, api: 'elbv2' } as const;
  return action === 'create'
    ? { ...target, after: arn, command: new AddListenerCertificatesCommand(input) }
    : { ...target, before: arn, command: new RemoveListenerCertificatesCommand(input) };
}
