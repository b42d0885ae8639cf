import { closeSync, openSync, readSync } from 'node:fs';
import { messageOf, UsageError } from './errors.js';

const MAX_BYTES = 4 * 1024 * 1024;

/** Reads a UTF-8 file of up to 4 MiB that a flag names. Fails with a `UsageError` naming both. */
export function readTextFile(flagName: string, path: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readBounded(path));
  } catch (error) {
    throw new UsageError(`--${flagName}: cannot read ${path}: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

// A pipe or a device has no size to check beforehand.
function readBounded(path: string): Buffer {
  const buffer = Buffer.allocUnsafe(MAX_BYTES + 1);
  const file = openSync(path, 'r');
  try {
    for (let size = 0; size <= MAX_BYTES;) {
      const count = readSync(file, buffer, size, buffer.length - size, null);
      if (count === 0) return buffer.subarray(0, size);
      size += count;
    }
    throw new Error('it is larger than 4 MiB');
  } finally {
    closeSync(file);
  }
}
