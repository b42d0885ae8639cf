import {
  type Command,
  defineCommand,
  messageOf,
  readTextFile,
  UsageError,
} from '@outtree/controller-framework';
import { rewrite } from './rewrite.js';
import { translateObject } from './translate-object.js';

export interface Translation {
  readonly text: string;
  /** What the reader still has to do. */
  readonly advice: readonly string[];
}

export function translateText(fileName: string, text: string): Translation {
  const advice: string[] = [];
  const translated = rewrite(fileName, text, (value, place) =>
    translateObject(value, (line) => advice.push(`${place}: ${line}`)),
  );
  return { text: translated, advice };
}

function read(path: string): string {
  try {
    return readTextFile('', path === '-' ? '/dev/stdin' : path);
  } catch (error) {
    const { cause } = error as Error;
    throw new UsageError(`cannot read ${path}: ${messageOf(cause)}`, { cause: error });
  }
}

export const translate: Command = defineCommand({
  name: 'migrate translate',
  summary:
    'Print the in-tree EBS PersistentVolumes and StorageClasses of YAML or JSON files as native CSI ones. It needs no cluster.',
  operands: '[FILE...|-]',
  run({ operands, print, log }) {
    const paths = operands.length > 0 ? operands : ['-'];
    const results = paths.map((path) => translateText(path === '-' ? 'stdin' : path, read(path)));
    for (const line of results.flatMap(({ advice }) => advice)) log.warn(line);
    // With a marker in front, kubectl reads JSON files among them as YAML too.
    print(results.map(({ text }) => (results.length > 1 ? `---\n${text}` : text)).join(''));
    return Promise.resolve(0);
  },
});
