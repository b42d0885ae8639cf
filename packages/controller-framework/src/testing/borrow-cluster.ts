import { runCleanUps } from './clean-ups.js';
import { type ClusterOptions, startCluster, type TestCluster } from './cluster.js';
import { rememberObjects } from './etcd.js';

interface Spare {
  readonly cluster: TestCluster;
  readonly reset: () => Promise<void>;
}

const spares: Spare[] = [];

/**
 * Like `startCluster()`, but `stop` only puts the cluster's objects back as they were at the
 * start. The servers go to the next borrower in this process, and end when the process does.
 */
export async function borrowCluster(
  options: Pick<ClusterOptions, 'with'> = {},
): Promise<TestCluster> {
  const spare = spares.pop() ?? (await startSpare());
  const cleanUps: (() => unknown)[] = [
    async (): Promise<void> => {
      await spare.reset();
      spares.push(spare);
    },
  ];
  const cluster: TestCluster = {
    ...spare.cluster,
    startScheduler: () =>
      Promise.reject(new Error('a scheduler would outlive the loan, so use startCluster')),
    onStop: (cleanUp) => void cleanUps.push(cleanUp),
    stop: () => runCleanUps(cleanUps),
  };
  try {
    for (const add of options.with ?? []) await add(cluster);
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}

async function startSpare(): Promise<Spare> {
  // A test runner ends its workers with this signal, which would leave the servers running.
  if (!process.listeners('SIGTERM').includes(exit)) process.on('SIGTERM', exit);
  const cluster = await startCluster();
  return { cluster, reset: await rememberObjects(cluster.etcdUrl) };
}

function exit(): void {
  process.exit();
}
