import { CloudControllers } from '@outtree/cloud-provider-api';
import { type Controller, flag } from '@outtree/controller-framework';

const IN_CCM = 'Give it to ccm, which runs this controller.';

/** Their names and flags must parse, so that an existing command line works. */
export const cloudOnlyControllers: readonly Controller[] = [
  { ...CloudControllers.nodeLifecycle, cloudOnly: true },
  {
    ...CloudControllers.route,
    cloudOnly: true,
    flags: {
      'configure-cloud-routes': flag.ignored(flag.boolean(true, IN_CCM)),
      'route-reconciliation-period': flag.ignored(flag.duration('10s', IN_CCM)),
    },
  },
  {
    ...CloudControllers.service,
    cloudOnly: true,
    flags: { 'concurrent-service-syncs': flag.ignored(flag.integer(1, IN_CCM)) },
  },
];
