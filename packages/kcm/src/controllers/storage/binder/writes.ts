import type { Client, Kind, KubeObject, Whole } from '@outtree/controller-framework';
import { PersistentVolume } from '@outtree/controller-framework/kinds';

export type Volume = Whole<PersistentVolume>;

/** Saves the result of an edit, unless the edit changed nothing. */
export async function save<T extends KubeObject>(
  client: Client,
  kind: Kind<T>,
  before: Whole<T>,
  after: Whole<T>,
): Promise<Whole<T>> {
  return after === before ? before : client.update(kind, after);
}

export async function setPhase(
  client: Client,
  volume: Volume,
  phase: 'Available' | 'Bound' | 'Released' | 'Failed',
  message?: string,
): Promise<Volume> {
  if (volume.status.phase === phase) return volume;
  return client.updateStatus(PersistentVolume, volume, { ...volume.status, phase, message });
}
