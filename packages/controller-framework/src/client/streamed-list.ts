import { withChildAbort } from '../support/signals.js';
import { TransportError } from './errors.js';
import type { ListRequest } from './listing.js';
import type { Requester } from './requester.js';
import { watchEach } from './watching.js';

const END_OF_LIST = 'k8s.io/initial-events-end';
const LIST_SECONDS = 600;
/** A server that does not know of streaming lists can take one for a watch, and never mark its end. */
const SILENCE_MS = 10_000;

/**
 * Has the API server send a current list from its cache, as the first events of a watch, and
 * resolves to its version. Only some servers can, and only with a recent etcd.
 */
export function streamEach(
  requester: Requester,
  { signal, ...request }: ListRequest,
  onObject: (raw: unknown) => void,
): Promise<string> {
  const { clock } = requester.connection.instruments;
  return withChildAbort(signal, async (stream) => {
    let version: string | undefined;
    let isHeard = false;
    const checkSilence = (): void => {
      if (!isHeard) return stream.abort(new TransportError('the streamed list does not end'));
      isHeard = false;
      cancelCheck = clock.after(SILENCE_MS, checkSilence);
    };
    let cancelCheck = clock.after(SILENCE_MS, checkSilence);
    const watch = { ...request, timeoutSeconds: LIST_SECONDS, signal: stream.signal };
    try {
      await watchEach(requester, watch, ({ type, object }) => {
        isHeard ||= type === 'ADDED';
        if (type === 'ADDED') return onObject(object);
        if (object.metadata.annotations?.[END_OF_LIST] === 'true' && type === 'BOOKMARK')
          version = object.metadata.resourceVersion;
        stream.abort(new TransportError('the streamed list has become a watch'));
      });
    } catch (error) {
      if (version === undefined) throw error;
    } finally {
      cancelCheck();
    }
    if (version === undefined) throw new TransportError('the streamed list was cut off');
    return version;
  });
}
