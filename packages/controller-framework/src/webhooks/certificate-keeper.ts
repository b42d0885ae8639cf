import { keepMetadata } from '../cache/mirror.js';
import { Watch } from '../cache/watch.js';
import type { Client } from '../client/client.js';
import { isConflict } from '../client/errors.js';
import type { Requester } from '../client/requester.js';
import { Secret } from '../kinds/core.js';
import type { Kind, Whole } from '../kinds/kind.js';
import { backoffDelay } from '../support/backoff.js';
import type { Clock } from '../support/clock.js';
import { tryEach } from '../support/concurrency.js';
import { Latch } from '../support/latch.js';
import { waitAtMost } from '../support/signals.js';
import type { ObjectName } from '../values/object.js';
import { type Caller, type CallerName, inject, ownEntries } from './callers.js';
import type { CertificateSink } from './certificate-sink.js';
import { caBundleOf, readKeyring, rotatedData } from './keyring.js';
import { type Installation, serviceHost, webhookObjects } from './names.js';
import { rotationOf } from './rotation.js';

const RETRY = { initialMs: 100, maxMs: 10_000 };
const LOOK_AGAIN_MS = 600_000;

interface Keeping {
  readonly installation: Installation;
  readonly callers: readonly CallerName[];
  readonly client: Client;
  /** For the watches. */
  readonly requester: Requester;
  readonly clock: Clock;
  readonly sink: CertificateSink;
  readonly signal: AbortSignal;
}

/**
 * Keeps the Secret's certificates fresh and the callers' bundles equal to them, until the signal
 * aborts. Every replica does so, because a leader's caches may wait for a conversion, and a leader
 * of an earlier release may have no webhooks. Each write is conditional on what was read.
 */
export async function keepCertificates(keeping: Keeping): Promise<void> {
  const { installation, callers, clock, sink, signal } = keeping;
  const stirred = new Latch();
  signal.addEventListener('abort', () => stirred.set());
  for (const { kind, ...name } of [{ kind: Secret, ...webhookObjects(installation) }, ...callers])
    watchOne(keeping, kind, name, () => stirred.set());
  for (let failures = 0; !signal.aborted;) {
    stirred.clear();
    try {
      await converge(keeping);
      failures = 0;
    } catch (error) {
      failures++;
      // Another replica was first, unless it goes on.
      if (!isConflict(error) || failures > 5) sink.fail(error);
    }
    const pauseMs = failures > 0 ? backoffDelay(RETRY, failures) : LOOK_AGAIN_MS;
    await waitAtMost(clock, pauseMs, stirred.untilSet());
  }
}

function watchOne(
  { requester, signal }: Keeping,
  kind: Kind,
  { namespace, name }: ObjectName,
  onChange: () => void,
): void {
  const watch = new Watch(requester, kind, { namespace, fieldSelector: { 'metadata.name': name } });
  watch.mirror.open(keepMetadata).subscribe(onChange);
  void watch.untilListed().then(onChange);
  void watch.run();
  signal.addEventListener('abort', () => watch.stop());
}

async function converge(keeping: Keeping): Promise<void> {
  const { installation, client, clock, sink } = keeping;
  const host = serviceHost(installation);
  // The callers come first. A bundle that is newer than our Secret then shows as a conflict.
  const reads = keeping.callers.map(({ kind, name }) => ({
    kind,
    read: client.get<Caller>(kind, { name }),
  }));
  const callers = await Promise.allSettled(reads.map(({ read }) => read));
  const secret = await ownSecret(keeping);

  let keyring = readKeyring(secret.data, host);
  const isTrusted = callers.every(
    (each) =>
      each.status === 'fulfilled' &&
      (!each.value ||
        ownEntries(each.value, installation).every(
          ({ caBundle }) => caBundle === caBundleOf(keyring),
        )),
  );
  const rotation = rotationOf(keyring, isTrusted, clock.now());
  try {
    if (rotation) {
      const data = await rotatedData(rotation, host, clock.now());
      await client.because(rotation.reason).update(Secret, { ...secret, data });
      keyring = readKeyring(data, host);
    }
    await tryEach(reads, reads.length, async ({ kind, read }) => {
      const caller = await read;
      if (caller) await inject(client, kind, caller, installation, caBundleOf(keyring));
    });
  } finally {
    // What cannot be written must not keep a usable certificate from the other callers.
    if (keyring.served) sink.use(keyring.served);
  }
}

/** RBAC can limit an apply to one name, and a plain create it cannot. */
async function ownSecret({ client, installation }: Keeping): Promise<Whole<Secret>> {
  const metadata = webhookObjects(installation);
  return (
    (await client.get(Secret, metadata)) ??
    client
      .because('NoUsableCertificate')
      .apply(Secret, { metadata }, { fieldManager: installation.name })
  );
}
