import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { freePort } from '../src/testing/index.js';

/** The flags that open a program's routes on loopback, and a function that reads one. */
export async function openRoutes() {
  const port = await freePort();
  return {
    args: [
      `--secure-port=${port}`,
      '--bind-address=127.0.0.1',
      '--authorization-always-allow-paths=/metrics,/debug/reconciles,/debug/shadow',
    ],
    get: (path: string) =>
      new Promise<string>((resolve, reject) => {
        const url = `https://127.0.0.1:${port}${path}`;
        get(url, { rejectUnauthorized: false }, (reply) => resolve(text(reply))).on(
          'error',
          reject,
        );
      }),
  };
}
