import {
  CSIDriver,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  type PodSpec,
  VolumeAttributesClass,
} from '@outtree/controller-framework/kinds';
import { attachingScenarios } from '../fixtures/storage-attaching.js';
import { bindingScenarios } from '../fixtures/storage-binding.js';
import { recycling } from '../fixtures/storage-recycling.js';
import { remove, untilGone } from '../fixtures/storage-steps.js';
import {
  addClaim,
  addPair,
  addPodUsing,
  claimSpec,
  csiSource,
  DRIVER,
  scoped,
} from '../fixtures/storage.js';
import type { Suite } from '../suite.js';

export const suite: Suite = {
  manager: 'kcm',
  controllers: [
    'attachdetach',
    'ephemeral-volume',
    'persistentvolume-binder',
    'persistentvolume-expander',
    'pv-protection',
    'pvc-protection',
    'selinux-warning-controller',
    'volumeattributesclass-protection-controller',
  ],
  flags: () => ['--pvclaimbinder-sync-period=2s'],
  nodes: 1,
  scenarios: [
    ...bindingScenarios,
    ...attachingScenarios,
    {
      name: 'a claim outlives its scheduled pods, and a volume its claim',
      compare: [PersistentVolume, PersistentVolumeClaim],
      async run(world) {
        await addPair(world, 'data', { nfs: { server: 'files', path: '/' } });
        await world.patch(PersistentVolumeClaim, 'data', { metadata: { finalizers: null } });
        await world.patch(PersistentVolume, scoped(world, 'data'), {
          metadata: { finalizers: null },
        });
        await addPodUsing(world, 'scheduled', 'data', { nodeName: 'node-1' });
        await addPodUsing(world, 'waiting', 'data', { nodeSelector: { nowhere: 'true' } });
        await world.checkpoint('finalizers restored');
        await remove(world, PersistentVolumeClaim, 'data');
        await remove(world, PersistentVolume, scoped(world, 'data'));
        await world.checkpoint('held');
        await remove(world, Pod, 'scheduled');
        await untilGone(world, PersistentVolume, scoped(world, 'data'));
      },
    },
    {
      name: 'an attributes class outlives the claim that names it',
      since: '1.34',
      compare: [VolumeAttributesClass],
      async run(world) {
        const name = scoped(world, 'fast');
        await world.client.create(VolumeAttributesClass, {
          metadata: { name },
          driverName: DRIVER,
          parameters: { iops: '4000' },
        });
        await addClaim(world, 'data', { volumeAttributesClassName: name });
        await world.checkpoint('created');
        await remove(world, VolumeAttributesClass, name);
        await world.checkpoint('held');
        await remove(world, PersistentVolumeClaim, 'data');
        await untilGone(world, VolumeAttributesClass, name);
      },
    },
    {
      name: 'an ephemeral volume gets a claim, but never that of another',
      compare: [PersistentVolumeClaim, Pod],
      async run(world) {
        const metadata = { labels: { tier: 'scratch' }, annotations: { note: 'kept' } };
        const volumeClaimTemplate = { metadata, spec: claimSpec(world) };
        const volumes = [{ name: 'data', ephemeral: { volumeClaimTemplate } }];
        await addClaim(world, 'late-data');
        for (const name of ['app', 'late'])
          await addPodUsing(world, name, '', { volumes, nodeSelector: { nowhere: 'true' } });
        await world.untilEvent('FailedBinding', 'late');
        await world.untilEvent('ProvisioningFailed', 'app-data');
        await world.checkpoint('refused');
        await remove(world, PersistentVolumeClaim, 'late-data');
        await world.until(
          'the new claim',
          async () => (await world.get(PersistentVolumeClaim, 'late-data'))?.metadata.labels,
        );
      },
    },
    {
      name: 'pods that could not share an SELinux mount are told',
      since: '1.34',
      compare: [Pod],
      async run(world) {
        const driver = scoped(world, 'labelled');
        const spec = { seLinuxMount: true };
        await world.client.create(CSIDriver, { metadata: { name: driver }, spec });
        const level = (value: string): object => ({ seLinuxOptions: { level: value } });
        const pairs: Record<string, PodSpec['securityContext'][]> = {
          same: [level('s0:c1'), level('s0:c1')],
          partial: [level('s0:c1'), { seLinuxOptions: { user: 'system_u', level: 's0:c1' } }],
          unlabelled: [level('s0:c1'), {}],
          unsupported: [level('s0:c1'), { ...level('s0:c2'), seLinuxChangePolicy: 'Recursive' }],
          policy: [level('s0:c1'), { ...level('s0:c2'), seLinuxChangePolicy: 'Recursive' }],
          label: [level('s0:c1'), level('s0:c2')],
        };
        const nodeSelector = { nowhere: 'true' };
        for (const [name, contexts] of Object.entries(pairs)) {
          await addPair(
            world,
            name,
            csiSource(world, name, name === 'unsupported' ? DRIVER : driver),
          );
          for (const [index, securityContext] of contexts.entries())
            await addPodUsing(world, `${name}-${index}`, name, { securityContext, nodeSelector });
        }
        const containers = ['c1', 'c2'].map((name) => ({
          name,
          image: 'app',
          securityContext: level(`s0:${name}`),
          volumeMounts: [{ name: 'data', mountPath: '/d' }],
        }));
        await addPodUsing(world, 'torn', 'same', { containers, nodeSelector });
        await world.untilEvent('SELinuxLabelConflict', 'label-0');
        await world.untilEvent('MultipleSELinuxLabels', 'torn');
      },
    },
    recycling,
  ],
};
