import { InvalidRequestError, Labels, VolumeNotFoundError } from '@outtree/cloud-provider-api';
import {
  defineController,
  isDeleting,
  labelOf,
  messageOf,
  reconcile,
  ReconcileError,
  skip,
  type StringMap,
} from '@outtree/controller-framework';
import { PersistentVolume } from '@outtree/controller-framework/kinds';
import { callFor, type Cloud, type CloudController } from '../../cloud.js';
import { ebsIdOf } from './ebs.js';

function lacksTopology(volume: PersistentVolume): boolean {
  return (
    !volume.spec.nodeAffinity || [Labels.zone, Labels.region].some((key) => !labelOf(volume, key))
  );
}

/** The API server lets an affinity be added, but never changed. */
function withTopology<V extends PersistentVolume>(volume: V, labels: StringMap): V {
  const { metadata, spec } = volume;
  const matchExpressions = Object.entries(labels).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  const nodeAffinity = spec.nodeAffinity ?? {
    required: { nodeSelectorTerms: [{ matchExpressions }] },
  };
  return {
    ...volume,
    metadata: { ...metadata, labels: { ...metadata.labels, ...labels } },
    spec: { ...spec, nodeAffinity },
  };
}

export const volumeLabels: CloudController = defineController({
  name: 'persistentvolume-label-controller',
  aliases: ['persistentvolume-label'],
  summary: 'Gives EBS PersistentVolumes their zone and region, as labels and as node affinity.',
  serviceAccount: 'pvl-controller',
  disabledByDefault: true,
  setup({ cache }, { name, provider: { volumes } }: Cloud) {
    if (!volumes) return skip(`the provider ${name} has no volumes`);
    return reconcile(cache.of(PersistentVolume))
      .named('pvlabel')
      .backoff({ initialMs: 1000, maxMs: 600_000 })
      .with(async (volume, context) => {
        const id = ebsIdOf(volume.spec);
        if (!id || isDeleting(volume) || !lacksTopology(volume)) return;
        const labels = await volumes
          .labels(id, callFor(context, volume))
          .catch((cause: unknown) => {
            const terminal = cause instanceof InvalidRequestError;
            const remedy =
              terminal || cause instanceof VolumeNotFoundError
                ? '; recreate the PersistentVolume with the right ID'
                : '';
            const message = `Cannot find the volume's zone: ${messageOf(cause)}${remedy}`;
            throw new ReconcileError('VolumeLabelFailed', message, { cause, terminal });
          });
        await context.client
          .because('TopologyMissing')
          .update(PersistentVolume, withTopology(volume, labels));
      });
  },
});
