import { DescribeInstanceTopologyCommand, type InstanceTopology } from '@aws-sdk/client-ec2';
import { Batcher } from '../clients/batcher.js';
import { messageOf } from '../clients/errors.js';
import { DENIED } from '../clients/optional-actions.js';
import type { Cloud } from '../cloud.js';
import type { Instance } from './instance.js';

const MAX_IDS = 100;
const UNSUPPORTED_FOR_MS = 24 * 60 * 60_000;

/** The network nodes above an instance, from the top down. Most instance types have none. */
export function networkTopology({
  clients,
  clock,
  config,
  log,
  optional,
}: Cloud): (instance: Instance, signal: AbortSignal) => Promise<readonly string[]> {
  const unsupportedSince = new Map<string, number>();
  const batcher = new Batcher<string, InstanceTopology[] | typeof DENIED>(
    clock,
    (InstanceIds, signal) =>
      optional.attempt('ec2:DescribeInstanceTopology', 'network topology labels', () =>
        clients.ec2.list(
          (NextToken) => new DescribeInstanceTopologyCommand({ InstanceIds, NextToken }),
          (page) => page.Instances,
          signal,
        ),
      ),
    MAX_IDS,
  );

  return async ({ id, type, state }, signal) => {
    if (clock.monotonic() - (unsupportedSince.get(type) ?? -Infinity) < UNSUPPORTED_FOR_MS)
      return [];
    if (optional.isDenied('ec2:DescribeInstanceTopology')) return [];
    const required = config.typesNeedingTopology.test(type);
    try {
      const batch = await batcher.join(id, signal);
      if (batch === DENIED) return [];
      const found = batch.find(({ InstanceId }) => InstanceId === id);
      if (!found && !required && state === 'running') unsupportedSince.set(type, clock.monotonic());
      return found?.NetworkNodes ?? [];
    } catch (error) {
      if (required || signal.aborted) throw error;
      log.warn('Leaving out network topology labels', { instance: id, error: messageOf(error) });
      return [];
    }
  };
}
