import { type Controller, defineController, flag } from '@outtree/controller-framework';
import { claimLoop } from './claim-loop.js';
import { countBindings } from './metrics.js';
import { IN_TREE_FINALIZER } from './names.js';
import { Operations } from './operations.js';
import { recyclerFlags, recyclerPods } from './recycler-pod.js';
import { volumeLoop } from './volume-loop.js';

export const binder: Controller = defineController({
  name: 'persistentvolume-binder-controller',
  aliases: ['persistentvolume-binder'],
  summary:
    'Binds claims to volumes, asks provisioners for new ones, and releases and recycles them.',
  serviceAccount: 'persistent-volume-binder',
  eventSource: 'persistentvolume-controller',
  removals: {
    RecyclerSpent:
      'A recycler pod that has ended, or was made for an earlier release of its volume.',
    RecyclingCancelled:
      'The recycler pod of a volume that is no longer to be emptied, which goes on emptying it while it is held.',
  },
  finalizers: [IN_TREE_FINALIZER],
  flags: {
    ...recyclerFlags,
    'pvclaimbinder-sync-period': flag.duration(
      '15s',
      'How often volumes are looked at again, which retries recycling.',
    ),
    'enable-dynamic-provisioning': flag.boolean(true, 'Ask provisioners to create volumes.'),
    'enable-hostpath-provisioner': flag.ignored(
      flag.boolean(false, 'kcm creates no folders on its own machine.'),
    ),
    'flex-volume-plugin-dir': flag.ignored(
      flag.string(
        '/usr/libexec/kubernetes/kubelet-plugins/volume/exec/',
        'kcm runs no FlexVolume drivers.',
      ),
    ),
  },
  setup({ cache, clock, flags, metrics }) {
    countBindings(cache, metrics);
    const operations = new Operations(metrics, clock);
    return [
      claimLoop(cache, flags['enable-dynamic-provisioning'], operations),
      volumeLoop(cache, recyclerPods(flags), flags['pvclaimbinder-sync-period'], operations),
    ];
  },
});
