import type { Client } from '../client/client.js';
import { isForbidden } from '../client/errors.js';
import { ConfigMap } from '../kinds/core.js';
import { UsageError } from '../support/errors.js';
import type { Instruments } from '../support/instruments.js';
import { withTimeout } from '../support/signals.js';
import type { StringMap } from '../values/maps.js';

const PUBLISHED = { namespace: 'kube-system', name: 'extension-apiserver-authentication' };
const TIMEOUT_MS = 5000;
const AGAIN_MS = { afterSuccess: 60_000, afterFailure: 5000 };

interface Lookup extends Instruments {
  readonly client: Client;
  readonly signal: AbortSignal;
  readonly toleratesRefusal: boolean;
  readonly onRead: (data: StringMap) => void;
}

/** Reads the authorities that the API server publishes, now and then again. Until then none counts. */
export async function followPublishedTrust({
  client,
  signal,
  clock,
  log,
  toleratesRefusal,
  onRead,
}: Lookup): Promise<void> {
  const read = async (refusalIsFatal: boolean): Promise<void> => {
    let againMs = AGAIN_MS.afterSuccess;
    try {
      const published = await withTimeout(clock, TIMEOUT_MS, signal, (deadline) =>
        client.withSignal(deadline).get(ConfigMap, PUBLISHED),
      );
      onRead(published?.data ?? {});
    } catch (error) {
      if (signal.aborted) return;
      if (refusalIsFatal && isForbidden(error)) {
        throw new UsageError(
          `--authentication-kubeconfig may not read the ConfigMap ${PUBLISHED.name}; bind it to the Role ${PUBLISHED.name}-reader in kube-system, or set --authentication-skip-lookup`,
          { cause: error },
        );
      }
      log.error(error, "Cannot read the cluster's client authorities; retrying");
      if (!isForbidden(error)) againMs = AGAIN_MS.afterFailure;
    }
    clock.sleep(againMs, signal).then(
      () => read(false),
      () => undefined,
    );
  };
  await read(!toleratesRefusal);
}
