import type { Connection } from '../client/connection.js';
import type { ApiServer } from '../client/kubeconfig.js';
import type { FlagSet } from '../flags/flag.js';
import type { Instruments } from '../support/instruments.js';
import type { ServedWebhooks } from '../webhooks/serve-webhooks.js';

/**
 * What only an operator does. A program carries it, so that the bundles of others do not. Each
 * `session` is the `Session` of that program, whose module imports this one.
 */
export interface OperatorParts {
  /** Absent without webhooks. */
  readonly webhookFlags: FlagSet | undefined;
  connect(
    server: ApiServer,
    instruments: Instruments,
    onMissingRight?: (message: string) => void,
  ): Connection;
  serveWebhooks(session: unknown): Promise<ServedWebhooks | undefined>;
  manifests(session: unknown): Promise<object[]>;
}
