import { createReadStream } from 'node:fs';
import { messageOf, UsageError } from '../../support/errors.js';
import type { Subcommand, Terminal } from '../subcommand.js';
import { type Definition, definitionsIn } from './definitions.js';
import { moduleOf } from './module.js';

const MAX_MEBIBYTES = 32;

export const types: Subcommand = {
  usage: '[FILE...]',
  summary: 'Prints a TypeScript module for the CRDs in YAML or JSON files, or on standard input.',
  async run(files, terminal) {
    if (files.length === 0 && terminal.stdin().isTTY)
      throw new UsageError('name the files that hold the CRDs, or pipe them in');
    const definitions: Definition[] = [];
    for (const file of files.length > 0 ? files : ['-']) {
      const name = file === '-' ? 'stdin' : file;
      const text = await textOf(file, terminal).catch((cause: unknown) => {
        throw new UsageError(`cannot read ${name}: ${messageOf(cause)}`, { cause });
      });
      const found = definitionsIn(text, name);
      if (found.length === 0) terminal.stderr(`outtree: ${name} holds no CRD\n`);
      definitions.push(...found);
    }
    terminal.stdout(moduleOf(definitions));
  },
};

async function textOf(file: string, { stdin }: Terminal): Promise<string> {
  const bytes: AsyncIterable<Buffer> = file === '-' ? stdin() : createReadStream(file);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    if ((size += chunk.length) > MAX_MEBIBYTES * 2 ** 20)
      throw new Error(`it is larger than ${MAX_MEBIBYTES} MiB`);
    chunks.push(chunk);
  }
  return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
}
