import { Client } from '../client/client.js';
import { ignoring, isAlreadyExists } from '../client/errors.js';
import type { Requester } from '../client/requester.js';
import { Lease } from '../kinds/cluster.js';
import { annotationOf, type ObjectName } from '../values/object.js';
import type { Releases } from './brakes.js';

const POLL_MS = 2000;
const PREFIX = 'outtree/release-';

interface Settings {
  readonly lease: Required<ObjectName>;
  /** Only without an election: a standby would take an empty Lease at once. */
  readonly mayCreate: boolean;
  readonly signal: AbortSignal;
}

/**
 * Reads releases from the annotations of the program's Lease, while something is held. Every
 * manager's role may read that object, and no tenant may write it.
 */
export class LeaseReleases implements Releases {
  readonly #expected = new Map<string, () => void>();
  #isPolling = false;

  constructor(
    private readonly requester: Requester,
    private readonly settings: Settings,
  ) {}

  commandFor(token: string): string {
    const { namespace, name } = this.settings.lease;
    return `kubectl --namespace=${namespace} annotate lease ${name} ${PREFIX}${token}=true`;
  }

  expect(token: string, onRelease: () => void): () => void {
    this.#expected.set(token, onRelease);
    if (!this.#isPolling) void this.#poll();
    return () => void this.#expected.delete(token);
  }

  async #poll(): Promise<void> {
    const { signal } = this.settings;
    const { clock, log } = this.requester.connection.instruments;
    this.#isPolling = true;
    while (this.#expected.size > 0 && !signal.aborted) {
      await this.#read().catch((error: unknown) => {
        if (!signal.aborted) log.error(error, 'Cannot read whether held changes are released');
      });
      await clock.sleep(POLL_MS, signal).catch(() => undefined);
    }
    this.#isPolling = false;
  }

  async #read(): Promise<void> {
    const { lease: metadata, mayCreate, signal } = this.settings;
    const client = new Client({ requester: this.requester, signal });
    const lease = await client.get(Lease, metadata);
    if (!lease && mayCreate)
      await client.create(Lease, { metadata }).catch(ignoring(isAlreadyExists));
    for (const [token, onRelease] of this.#expected) {
      if (!lease || annotationOf(lease, PREFIX + token) !== 'true') continue;
      this.#expected.delete(token);
      onRelease();
    }
  }
}
