import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@outtree/controller-framework';

const TIMEOUT_MS = 5000;
const PAUSE_MS = 100;

/** One request, on a new connection, so that kube-proxy chooses a pod anew. */
export async function ask(host: string): Promise<string> {
  const request = get({ host, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const [reply] = (await once(request, 'response')) as [IncomingMessage];
  const body = await text(reply);
  if (reply.statusCode !== 200) throw new Error(`${host} answered ${reply.statusCode ?? ''}`);
  return body.trim();
}

export interface Traffic {
  sent: number;
  /** How many have been answered since the last failure. */
  streak: number;
  readonly failures: string[];
}

/** Sends one request after another for as long as `work` takes. None is tried twice. */
export async function withTraffic(
  host: string,
  work: (soFar: Readonly<Traffic>) => Promise<unknown>,
): Promise<Traffic> {
  const traffic: Traffic = { sent: 0, streak: 0, failures: [] };
  const done = new AbortController();
  const send = async (): Promise<void> => {
    while (!done.signal.aborted) {
      traffic.sent++;
      await ask(host).then(
        () => traffic.streak++,
        (error: unknown) => {
          traffic.streak = 0;
          traffic.failures.push(messageOf(error));
        },
      );
      await sleep(PAUSE_MS);
    }
  };
  await Promise.all([send(), work(traffic).finally(() => done.abort())]);
  return traffic;
}

export function summaryOf({ sent, failures }: Traffic): string {
  return `${failures.length} of ${sent} requests failed`;
}
