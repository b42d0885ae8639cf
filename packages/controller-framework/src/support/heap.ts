import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const CHECK_MS = 1000;
const LARGE_HEAP_BYTES = 48 * 2 ** 20;

/** Has V8 trade a little CPU for memory, which it cannot be told on a command line that is upstream's. */
export function keepHeapSmall(): void {
  // Left to itself, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  // It would also keep 32 MiB for new objects after the first burst, which pays only in a large cluster.
  const adjust = (): void => {
    const isLarge = getHeapStatistics().used_heap_size > LARGE_HEAP_BYTES;
    setFlagsFromString(`--semi-space-growth-factor=${isLarge ? 2 : 1}`);
  };
  adjust();
  setInterval(adjust, CHECK_MS).unref();
}
