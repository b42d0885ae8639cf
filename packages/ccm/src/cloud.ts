import {
  type Call,
  type CloudChange,
  type CloudProvider,
  createCall,
} from '@outtree/cloud-provider-api';
import type {
  Client,
  Context,
  Controller,
  EventTarget,
  Logger,
} from '@outtree/controller-framework';

/** What each of a cloud controller manager's controllers is set up with. */
export interface Cloud {
  /** The value of `--cloud-provider`. */
  readonly name: string;
  readonly provider: CloudProvider<CloudController>;
}

export type CloudController = Controller<Cloud>;

/** The same context, whose changes in the cluster and the cloud have this reason. */
export function because(context: Context, ...why: Parameters<Client['because']>): Context {
  return { ...context, client: context.client.because(...why) };
}

/**
 * The `Call` for a provider method in a reconcile. Its changes pass the gate with the reason of the
 * context's client, and its warnings become events on `subject`.
 */
export function callFor(
  context: Context,
  subject?: EventTarget,
  onChange?: (change: CloudChange) => void,
): Call {
  return {
    signal: context.signal,
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- released providers read it
    planning: context.planning,
    assertAllowed: context.assertAllowed,
    async change(change, perform) {
      const result = await context.client.change(change, perform);
      onChange?.(change);
      return result;
    },
    warn({ reason, message }) {
      if (subject) context.events.warning(subject, reason, message);
      else context.log.warn(message, { reason });
    },
  };
}

/** The `Call` for a command. Its changes pass the gate with the client's reason. */
export function commandCall(client: Client, signal: AbortSignal, log: Logger): Call {
  return {
    ...readOnlyCall(signal, log),
    change: (change, perform) => client.change(change, perform),
  };
}

/** The `Call` for work that must only look. */
export function readOnlyCall(signal: AbortSignal, log: Logger): Call {
  return createCall({
    signal,
    onChange({ action, resource }) {
      throw new Error(`the provider tried to ${action} a ${resource} where it may only read`);
    },
    onWarning: ({ reason, message }) => log.warn(message, { reason }),
  });
}

/** The `Call` for finding out whether a provider would object. Its changes are dropped. */
export function previewCall(signal: AbortSignal): Call {
  return createCall({ signal, planning: true });
}
