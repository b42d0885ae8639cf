import type { Zones } from '@outtree/cloud-provider-api';
import type { Cloud } from '../cloud.js';
import type { FindZone } from './availability-zones.js';
import type { FindFargateTask } from './fargate.js';
import { type Locator, notFound } from './locate.js';
import { referenceOf } from './node-reference.js';
import { networkTopology } from './topology.js';

const ZONE_ID_LABEL = 'topology.k8s.aws/zone-id';
const LAYER_LABEL = 'topology.k8s.aws/network-node-layer-';

export function createZones(
  cloud: Cloud,
  locator: Locator,
  findTask: FindFargateTask,
  findZone: FindZone,
): Zones {
  const layersOf = networkTopology(cloud);
  return {
    async placement(node, call) {
      const reference = referenceOf(node);
      const machine =
        reference.kind === 'fargate'
          ? await findTask(reference.ip, call.signal)
          : await locator.require(node, call);
      if (!machine) throw notFound(node);

      const needsLayers = 'id' in machine && !node.metadata.labels?.[`${LAYER_LABEL}1`];
      const [{ id: zoneId }, layers] = await Promise.all([
        findZone(machine.zone, call.signal),
        needsLayers ? layersOf(machine, call.signal) : [],
      ]);
      const labels = Object.fromEntries(
        layers.map((layer, index) => [`${LAYER_LABEL}${index + 1}`, layer]),
      );
      if (zoneId) labels[ZONE_ID_LABEL] = zoneId;
      return { zone: machine.zone, region: cloud.region, labels };
    },
  };
}
