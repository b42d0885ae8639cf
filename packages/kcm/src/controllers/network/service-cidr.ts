import {
  type Context,
  type Controller,
  defineController,
  findCondition,
  isDeleting,
  keyOf,
  reconcile,
  requeueAfter,
  timestamp,
} from '@outtree/controller-framework';
import { IPAddress, ServiceCIDR } from '../../kinds.js';
import { strandedAddress } from './service-cidr-coverage.js';

const FINALIZER = 'networking.k8s.io/service-cidr-finalizer';
const ALLOCATED = {
  labelSelector: { matchLabels: { 'ipaddress.kubernetes.io/managed-by': 'ipallocator.k8s.io' } },
};
/** Every API server must have stopped allocating from the range before it goes. */
const DELETION_GRACE_MS = 10_000;
const RECHECK_MS = 60_000;

export const serviceCidr: Controller = defineController({
  name: 'service-cidr-controller',
  summary: 'Marks ServiceCIDRs ready, and holds one back from deletion while an address needs it.',
  serviceAccount: 'service-cidrs-controller',
  gates: ['MultiCIDRServiceAllocator'],
  setup({ cache }) {
    const ranges = cache.of(ServiceCIDR);
    const addresses = cache.metadataOf(IPAddress, ALLOCATED);
    const leaving = (): string[] => ranges.list().filter(isDeleting).map(keyOf);
    return reconcile(ranges)
      .named('ipaddresses')
      .watches(ranges, leaving)
      .watches(addresses, leaving)
      .finalizer(FINALIZER, async (range, context) => {
        const { client, clock } = context;
        const graceMs =
          Date.parse(range.metadata.deletionTimestamp ?? '') + DELETION_GRACE_MS - clock.now();
        let stranded = strandedAddress(range, ranges.list(), addresses.keys());
        if (!stranded && graceMs > 0) return requeueAfter(graceMs);
        stranded ??= strandedAddress(
          range,
          await client.list(ServiceCIDR),
          (await client.list(IPAddress, ALLOCATED)).map(keyOf),
        );
        if (!stranded) return undefined;
        const message = `Addresses such as ${stranded} are in use; delete their Services, or add a ServiceCIDR that covers them`;
        await setReady(range, { status: 'False', reason: 'Terminating', message }, context);
        return requeueAfter(RECHECK_MS);
      })
      .with((range, context) =>
        setReady(
          range,
          { status: 'True', reason: '', message: 'Services can get addresses from this range' },
          context,
        ),
      );
  },
});

async function setReady(
  range: ServiceCIDR,
  wanted: { status: string; reason: string; message: string },
  { client, clock }: Context,
): Promise<void> {
  const current = findCondition(range.status.conditions, 'Ready');
  if (current?.status === wanted.status && current.reason === wanted.reason) return;
  const { name, uid } = range.metadata;
  const conditions = [{ type: 'Ready', ...wanted, lastTransitionTime: timestamp(clock.now()) }];
  const options = { fieldManager: 'service-cidr-controller', force: true, subresource: 'status' };
  await client.apply(ServiceCIDR, { metadata: { name, uid }, status: { conditions } }, options);
}
