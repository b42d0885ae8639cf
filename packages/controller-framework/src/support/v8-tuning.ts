import { setFlagsFromString } from 'node:v8';

const CHECK_MS = 500;
const BUSY_SHARE = 0.1;
/** More than a slow machine takes to start on a new cluster of 500 Nodes. */
const BUSY_CHECKS = 20;

/** Sets the options of V8 that a command line which is upstream's has no room for. */
export function tuneV8(sparesMemory: boolean): void {
  // The work is spread over so many functions that inlining them costs more than it saves.
  setFlagsFromString('--no-turbo-inlining');
  // Left to itself, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  // Few new objects survive, so helper threads cost more CPU than they save time.
  setFlagsFromString('--no-parallel-scavenge');
  // It would keep 32 MiB for new objects after the first burst, which pays only under lasting load.
  let busyChecks = 0;
  let before = performance.eventLoopUtilization();
  const adjust = (): void => {
    const { utilization } = performance.eventLoopUtilization(before);
    before = performance.eventLoopUtilization();
    busyChecks = utilization > BUSY_SHARE && !sparesMemory ? busyChecks + 1 : 0;
    setFlagsFromString(`--semi-space-growth-factor=${busyChecks > BUSY_CHECKS ? 2 : 1}`);
  };
  adjust();
  setInterval(adjust, CHECK_MS).unref();
  // V8 puts the factor back to 2 whenever it makes the heap of a thread.
  process.on('worker', (worker) => worker.once('online', adjust));
}
