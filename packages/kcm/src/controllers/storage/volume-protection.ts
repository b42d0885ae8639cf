import {
  changed,
  type Controller,
  defineController,
  reconcile,
  skip,
  waitsFor,
} from '@outtree/controller-framework';
import { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { VolumeAttributesClass } from '../../kinds.js';
import { classesOfClaim, classesOfVolume } from './holds.js';
import { protect } from './protection.js';
import { boundVolumeWait } from './protection-waits.js';

const VOLUME_FINALIZER = 'kubernetes.io/pv-protection';
const CLASS_FINALIZER = 'kubernetes.io/vac-protection';

export const volumeProtection: Controller = defineController({
  name: 'persistentvolume-protection-controller',
  aliases: ['pv-protection'],
  summary: 'Holds a PersistentVolume back from deletion while it is bound.',
  serviceAccount: 'pv-protection-controller',
  finalizers: [VOLUME_FINALIZER],
  setup: ({ cache }) =>
    reconcile(cache.of(PersistentVolume))
      .named('pvprotection')
      .with((volume, context) =>
        protect(context.client, PersistentVolume, volume, VOLUME_FINALIZER, () => {
          const isBound = volume.status.phase === 'Bound';
          if (isBound) waitsFor(context, boundVolumeWait(volume));
          return isBound;
        }),
      ),
});

export const attributesClassProtection: Controller = defineController({
  name: 'volumeattributesclass-protection-controller',
  summary: 'Holds a VolumeAttributesClass back from deletion while a volume or claim names it.',
  serviceAccount: 'volumeattributesclass-protection-controller',
  gates: ['VolumeAttributesClass'],
  finalizers: [CLASS_FINALIZER],
  setup({ cache, gates }) {
    if (!gates.enabled('AttributesClassProtection')) return skip('it begins with Kubernetes 1.32');
    const [volumes, claims] = [cache.of(PersistentVolume), cache.of(PersistentVolumeClaim)];
    const indexes = [volumes.index(classesOfVolume), claims.index(classesOfClaim)];
    return reconcile(cache.of(VolumeAttributesClass))
      .named('vacprotection')
      .watches(volumes, classesOfVolume, changed(classesOfVolume))
      .watches(claims, classesOfClaim, changed(classesOfClaim))
      .with((attributesClass, { client }) => {
        const { name } = attributesClass.metadata;
        const isInUse = async (): Promise<boolean> =>
          indexes.some((index) => index.count(name) > 0) ||
          (await client.list(PersistentVolumeClaim)).flatMap(classesOfClaim).includes(name) ||
          (await client.list(PersistentVolume)).flatMap(classesOfVolume).includes(name);
        return protect(client, VolumeAttributesClass, attributesClass, CLASS_FINALIZER, isInUse);
      });
  },
});
