import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { isatty } from 'node:tty';
import { parseYaml } from '../support/yaml-file.js';
import { isRecord } from '../values/json.js';

const TIMEOUT_MS = 60_000;
const MAX_OUTPUT = 1024 * 1024;

/** A user's `exec` in a kubeconfig. */
export interface ExecPlugin {
  readonly apiVersion?: string;
  readonly command?: string;
  readonly args?: readonly string[] | null;
  readonly env?: readonly { readonly name: string; readonly value?: string | null }[] | null;
  readonly provideClusterInfo?: boolean;
  readonly installHint?: string;
  readonly interactiveMode?: string;
}

export interface ExecCredential {
  readonly token?: string;
  readonly clientCertificateData?: string;
  readonly clientKeyData?: string;
  readonly expirationTimestamp?: string;
}

/**
 * `cluster` is in the form that a plugin is told it in. No error quotes the plugin's arguments or
 * standard output. For a command run by hand it may talk to the person, for as long as that takes.
 */
export async function runPlugin(
  plugin: ExecPlugin,
  byHand: boolean,
  cluster: object,
): Promise<ExecCredential> {
  const { apiVersion, command, installHint } = plugin;
  if (!command) throw new Error('its exec plugin has no command');
  const interactive = byHand && plugin.interactiveMode !== 'Never' && isatty(0);
  const spec = { interactive, cluster: plugin.provideClusterInfo ? cluster : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries(plugin.env?.map(({ name, value }) => [name, value ?? '']) ?? []),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
  };
  const child = spawn(command, plugin.args ?? [], {
    env,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', byHand ? 'inherit' : 'pipe'],
  });
  const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
  const failure = (reason: string | number, detail: string | undefined): Error =>
    new Error(`exec plugin ${command} failed (${reason})${detail ? `: ${detail}` : ''}`);
  const signal = byHand ? undefined : AbortSignal.timeout(TIMEOUT_MS);
  try {
    // An agent that the plugin leaves running may hold its standard error open.
    await Promise.all([
      once(child, 'exit', { signal }),
      once(child.stdout as Readable, 'close', { signal }),
    ]);
    if (child.exitCode !== 0 && child.stderr?.closed === false)
      await once(child.stderr, 'close', { signal });
  } catch (error) {
    child.kill();
    const { code = '' } = error as NodeJS.ErrnoException;
    throw failure(signal?.aborted ? 'timeout' : code, code === 'ENOENT' ? installHint : stderr());
  } finally {
    child.stdout?.destroy();
    child.stderr?.destroy();
  }
  if (child.exitCode !== 0) throw failure(child.exitCode ?? child.signalCode ?? '', stderr());
  const status = statusIn(stdout());
  if (status?.token || (status?.clientCertificateData && status.clientKeyData)) return status;
  throw new Error(`exec plugin ${command} printed no ExecCredential with a token or a certificate`);
}

function collect(stream: Readable | null): () => string {
  let text = '';
  stream?.setEncoding('utf8').on('data', (chunk: string) => {
    if (text.length < MAX_OUTPUT) text += chunk;
  });
  return () => text.trim();
}

/** client-go takes YAML as well as JSON, and an empty field for an absent one. */
function statusIn(output: string): ExecCredential | undefined {
  const reply: unknown = parseYaml(output, { schema: 'core' }).documents[0]?.toJS();
  if (!isRecord(reply) || !isRecord(reply.status)) return undefined;
  return Object.fromEntries(Object.entries(reply.status).filter(([, value]) => value));
}
