import { type Call, ChangeHeldError, CloudError } from '@outtree/cloud-provider-api';
import { type Context, isHeld, messageOf } from '@outtree/controller-framework';
import { isUnsent } from '@outtree/controller-framework/component';
import type { Service } from '@outtree/controller-framework/kinds';
import { callFor } from '../../cloud.js';
import { causeToHold, isRemoval, type Scrutiny } from './holds.js';
import type { Ledger } from './retry.js';

/** The `Call` for one Service. Its changes have the reason of the context's client, unless held. */
export function brakedCall(
  context: Context,
  service: Service,
  { proposed: all, made, refused, held }: Ledger,
  scrutiny: Scrutiny = {},
): Call {
  return {
    ...callFor(context, service),
    async change(proposed, perform) {
      all.push(proposed);
      const cause = causeToHold(proposed, service, scrutiny, made);
      // Whichever sync meets it, a held change has one reason, and so one release.
      const client = cause
        ? context.client.because({
            reason: 'LoadBalancerDrift',
            objects: [service],
            hold: { cause },
          })
        : context.client;
      // A sync counts as one removal, so that a limit never stops it between the rules and the rest.
      const change = made.some(isRemoval) ? { ...proposed, removes: false } : proposed;
      try {
        const result = await client.change(change, perform);
        made.push(proposed);
        return result;
      } catch (error) {
        if (!isHeld(error)) {
          refused.push(proposed);
          // As a refusal by the cloud, it lets the provider go on to its other changes.
          throw isUnsent(error) ? new CloudError(messageOf(error), { cause: error }) : error;
        }
        held.push(cause ?? '--removal-limits allows no more for now');
        throw new ChangeHeldError(messageOf(error), { cause: error });
      }
    },
  };
}
