import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { messageOf } from '@outtree/controller-framework';
import { findDeployTool, findMoto, findUpstreamCcm } from '../programs.js';
import { selectChecks } from './checks/index.js';
import type { Orders } from './driver.js';
import { createEnclosure } from './enclosure.js';
import { SYSTEM_PATH, thisHost, whatIsMissing } from './requirements.js';
import { prepareNpmHome } from './supplies/npm-cache.js';
import { prepareStandIns } from './supplies/stand-ins.js';

const DRIVER = fileURLToPath(new URL('driver.js', import.meta.url));
const OPTIONS = { once: { type: 'boolean' }, upstream: { type: 'boolean' } } as const;

let stop = (): void => process.exit(130);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop());

/** Installs all that is needed while there is a network, and then hands over to the driver. */
async function main(): Promise<number> {
  const { values, positionals: names } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (names.length > 0 && !values.once) throw new Error('checks are run only with --once');
  selectChecks(names);
  const missing = whatIsMissing(thisHost());
  if (missing) throw new Error(missing);
  process.env.PATH = [process.env.PATH, SYSTEM_PATH].join(':');
  const enclosure = await createEnclosure();

  await findMoto();
  await findDeployTool('helm');
  if (values.once) await findUpstreamCcm();
  const orders: Orders = {
    ...(await prepareStandIns()),
    npmHome: await prepareNpmHome(),
    enclosure,
    ours: !values.upstream,
    checks: values.once ? names : undefined,
  };

  // A socket stays in the network that it was made in, so this one is a way in but not out.
  const door = createServer().listen(0, '127.0.0.1');
  await once(door, 'listening');
  const [program = '', ...args] = enclosure.enter;
  // In a group of its own, so that Ctrl-C reaches the cluster only as an orderly stop.
  const driver = spawn(program, [...args, process.execPath, DRIVER], {
    detached: true,
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  stop = () => {
    if (driver.connected) driver.disconnect();
  };
  driver.send(orders, door, () => door.close());
  const [code] = (await once(driver, 'exit')) as [number | null];
  return code ?? 1;
}

process.exit(
  await main().catch((error: unknown) => {
    console.error(`cluster: ${messageOf(error)}`);
    return 1;
  }),
);
