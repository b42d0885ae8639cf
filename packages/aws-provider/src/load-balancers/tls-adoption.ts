import type { CloudService } from '@outtree/cloud-provider-api';
import { isSecure, listenersIn } from './classic/listener-diff.js';
import type { Existing } from './existing.js';
import { PREFIX, ServiceAnnotations } from './model/annotations.js';
import { buildModel, type Model } from './model/model.js';
import { readListeners } from './network/observe.js';
import type { Sync } from './sync.js';

/**
 * Upstream takes each item of `ssl-ports` as it is written, so `443, 8443` leaves 8443 plain. That
 * port's clients would be cut off if taking over gave it TLS.
 */
export async function withoutNewTls(
  sync: Sync,
  service: CloudService,
  model: Model,
  existing: Existing,
): Promise<Model> {
  const secure = model.ports.filter((each) => each.certificates?.length).map(({ port }) => port);
  const upstreams = upstreamsTlsPorts(service);
  const misread = secure.filter((port) => !upstreams.has(port));
  if (misread.length === 0 || !sync.isDormant('ssl-ports')) return model;
  const plain = await plainPorts(sync, existing);
  const kept = misread.filter((port) => plain.includes(port));
  if (!sync.holdsBack('ssl-ports', kept.length > 0)) return model;

  // No Service has the port 0, and an empty list would mean all.
  const list = [0, ...secure.filter((port) => !kept.includes(port))].join();
  const annotations = { ...service.metadata.annotations, [`${PREFIX}ssl-ports`]: list };
  return buildModel({ ...service, metadata: { ...service.metadata, annotations } }, sync.cloud);
}

function upstreamsTlsPorts(service: CloudService): Set<number> {
  const written = new ServiceAnnotations(service).raw('ssl-ports');
  const items = new Set(
    written.split(',').map((item) => (/^\+?\d+$/.test(item) ? Number(item) : item)),
  );
  const selected = (service.spec?.ports ?? []).filter(
    ({ port, name }) => ['', '*'].includes(written) || items.has(port) || (name && items.has(name)),
  );
  return new Set(selected.map(({ port }) => port));
}

async function plainPorts(
  sync: Sync,
  { classic, network }: Existing,
): Promise<(number | undefined)[]> {
  if (network) {
    const listeners = await readListeners(sync, network);
    return listeners.filter(({ Protocol }) => Protocol !== 'TLS').map(({ Port }) => Port);
  }
  return listenersIn(classic?.ListenerDescriptions)
    .filter(({ Protocol }) => !isSecure(Protocol))
    .map((each) => each.LoadBalancerPort);
}
