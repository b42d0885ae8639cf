import { flag, type Queue, type Setup, UsageError } from '@outtree/controller-framework';
import { readCertificates } from '@outtree/controller-framework/component';
import { LastGood } from './last-good.js';

const FILE_CHECK_MS = 10_000;

export const rootCaFlags = {
  'root-ca-file': flag.string(
    '',
    "The PEM certificates with which pods verify the API server. Without it, the kubeconfig's are used.",
  ),
};

/** The bundle that pods get. It stays as saved, so that a swap rewrites no ConfigMap. */
export class RootCa extends LastGood<string> {
  constructor(private readonly setup: Setup<typeof rootCaFlags>) {
    const path = setup.flags['root-ca-file'];
    super('the root CA', () => (path ? readBundle(path) : (setup.apiServerCa ?? '')));
  }

  /** For `onStart`. It looks at once, since a standby may have read the file long ago. */
  queuing(keys: () => readonly string[]): (queue: Queue, signal: AbortSignal) => void {
    const { clock, log } = this.setup;
    return (queue, signal) => {
      let cancel: () => void;
      const look = (): void => {
        const before = this.value;
        if (this.reload(log) !== before) for (const key of keys()) queue.add(key);
        cancel = clock.after(FILE_CHECK_MS, look);
      };
      if (signal.aborted) return;
      look();
      signal.addEventListener('abort', () => cancel());
    };
  }
}

function readBundle(path: string): string {
  const { pem } = readCertificates('root-ca-file', path);
  // Everyone in the cluster can read what is published.
  if (pem.includes('PRIVATE KEY-----'))
    throw new UsageError(`--root-ca-file: ${path} holds a private key; give it only certificates`);
  return pem;
}
