import type { Kind, KubeObject, ObjectName } from '@outtree/controller-framework';
import { cluster } from '../cluster.js';

/**
 * Edits an object in etcd, so that the API server serves what only a newer release would accept.
 * Nothing else may write the object meanwhile.
 */
export async function editPastValidation<T extends KubeObject>(
  kind: Kind<T>,
  name: ObjectName,
  edit: (object: T) => unknown,
): Promise<void> {
  const object = structuredClone(await cluster.client.get(kind, name));
  if (!object) throw new Error(`there is no ${kind.kind} ${name.name}`);
  edit(object);
  const key = `/registry/${kind.plural}/${name.namespace ?? ''}/${name.name}`;
  const metadata = { ...object.metadata, resourceVersion: undefined };
  const value = Buffer.from(JSON.stringify({ ...object, metadata })).toString('base64');
  const body = JSON.stringify({ key: btoa(key), value });
  const reply = await fetch(`${cluster.etcdUrl}/v3/kv/put`, { method: 'POST', body });
  if (!reply.ok) throw new Error(await reply.text());
}
