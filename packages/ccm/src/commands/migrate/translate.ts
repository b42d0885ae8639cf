import { type Command, defineCommand } from '@outtree/controller-framework';
import { type ManifestFile, readManifestFile } from '../documents.js';
import { rewrite } from './rewrite.js';
import { translateObject } from './translate-object.js';

interface Translation {
  readonly text: string;
  /** What the reader still has to do. */
  readonly advice: readonly string[];
}

export function translateFile(file: ManifestFile): Translation {
  const advice: string[] = [];
  const translated = rewrite(file, (value, place) =>
    translateObject(value, (line) => advice.push(`${place}: ${line}`)),
  );
  return { text: translated, advice };
}

export const translate: Command = defineCommand({
  name: 'migrate translate',
  summary:
    'Print the in-tree EBS PersistentVolumes and StorageClasses of YAML or JSON files as native CSI ones. It needs no cluster.',
  operands: '[FILE...|-]',
  async run({ operands, print, log, signal }) {
    const paths = operands.length > 0 ? operands : ['-'];
    const results: Translation[] = [];
    for (const path of paths) results.push(translateFile(await readManifestFile(path, signal)));
    for (const line of results.flatMap(({ advice }) => advice)) log.warn(line);
    // With a marker in front, kubectl reads JSON files among them as YAML too.
    print(results.map(({ text }) => (results.length > 1 ? `---\n${text}` : text)).join(''));
    return 0;
  },
});
