import type { Change } from '../client/writes.js';
import { isRecord } from '../values/json.js';

const HIDDEN = '(hidden)';

/** The change as it may be shown. */
export function hideSecrets<C extends Change>(change: C): C {
  return change.resource === 'Secret'
    ? { ...change, before: hideValues(change.before), after: hideValues(change.after) }
    : change;
}

function hideValues(secret: unknown): unknown {
  if (!isRecord(secret)) return secret;
  const hide = (map: unknown): unknown =>
    isRecord(map)
      ? Object.fromEntries(
          Object.entries(map).map(([key, value]) => [key, value === null ? null : HIDDEN]),
        )
      : map;
  const { data, stringData, metadata } = secret;
  return {
    ...secret,
    // kubectl copies the whole Secret into an annotation.
    metadata: isRecord(metadata)
      ? { ...metadata, annotations: hide(metadata.annotations) }
      : metadata,
    data: hide(data),
    stringData: hide(stringData),
  };
}
