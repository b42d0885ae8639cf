import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { isRecord } from '../values/json.js';

const TIMEOUT_MS = 60_000;

/** A user's `exec` in a kubeconfig. */
export interface ExecPlugin {
  readonly apiVersion?: string;
  readonly command?: string;
  readonly args?: readonly string[] | null;
  readonly env?: readonly { readonly name: string; readonly value: string }[] | null;
  readonly provideClusterInfo?: boolean;
  readonly installHint?: string;
}

export interface ExecCredential {
  readonly token?: string;
  readonly clientCertificateData?: string;
  readonly clientKeyData?: string;
  readonly expirationTimestamp?: string;
}

/** `cluster` is in the form that a plugin is told it in. No error quotes the plugin's output. */
export async function runPlugin(plugin: ExecPlugin, cluster: object): Promise<ExecCredential> {
  const { apiVersion, command, installHint } = plugin;
  if (!command) throw new Error('its exec plugin has no command');
  const spec = { interactive: false, cluster: plugin.provideClusterInfo ? cluster : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries(plugin.env?.map(({ name, value }) => [name, value]) ?? []),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
  };
  const running = promisify(execFile)(command, plugin.args ?? [], { env, timeout: TIMEOUT_MS });
  running.child.stdin?.end();
  const { stdout } = await running.catch((error: unknown) => {
    // Its own message has the arguments, which can hold a secret.
    const { code, signal, stderr } = error as {
      code?: string | number;
      signal?: string;
      stderr: string;
    };
    const detail = code === 'ENOENT' ? installHint : stderr.trim();
    throw new Error(
      `exec plugin ${command} failed (${code ?? signal ?? ''})${detail ? `: ${detail}` : ''}`,
    );
  });
  const status = statusIn(stdout);
  if (status?.token || (status?.clientCertificateData && status.clientKeyData)) return status;
  throw new Error(`exec plugin ${command} printed no ExecCredential with a token or a certificate`);
}

function statusIn(output: string): ExecCredential | undefined {
  try {
    const reply: unknown = JSON.parse(output);
    return isRecord(reply) && isRecord(reply.status) ? reply.status : undefined;
  } catch {
    return undefined;
  }
}
