import { isAlias, isMap, isNode, isScalar, isSeq, type Node } from 'yaml';
import { didYouMean } from '../support/suggest.js';
import { readYamlMapping } from '../support/yaml-file.js';
import { lookup } from '../values/maps.js';
import type { FlagSet } from './flag.js';
import { type Given, normalizeName } from './given.js';

const COMMAND_LINE_ONLY = ['config', 'help', 'version'];
const YAML_BOOLEANS = { yes: 'true', on: 'true', no: 'false', off: 'false' };

/** Reads `--config`: YAML keyed by flag name. Each value is text, a list, or a flat mapping. */
export function readConfigFile(path: string, flags: FlagSet): Map<string, Given> {
  // The failsafe schema keeps each value as typed, so `1.10` and `010` reach the flag unchanged.
  const { document, errorAt } = readYamlMapping('config', path, 'failsafe');
  const given = new Map<string, Given>();
  const resolve = (node: unknown): unknown =>
    isAlias(node) && document ? node.resolve(document) : node;

  for (const { key, value } of document?.contents?.items ?? []) {
    const offset = (isNode(key) ? key : (value as Node | null))?.range?.[0] ?? 0;
    const name = normalizeName(textOf(key) ?? '').replace(/^--/, '');
    const definition = lookup(flags, name);
    if (!definition)
      throw errorAt(
        offset,
        `unknown flag ${JSON.stringify(name)}${didYouMean(name, Object.keys(flags))}`,
      );
    const blame = (problem: string): Error => errorAt(offset, `${name}: ${problem}`);
    if (COMMAND_LINE_ONLY.includes(name)) throw blame('it belongs on the command line');
    if (given.has(name)) throw blame('it is given twice');

    const node = resolve(value);
    const many = definition.type === 'list' || definition.type.includes('=');
    if (!many && (isSeq(node) || isMap(node))) throw blame('expected one value');
    const texts = isSeq(node)
      ? node.items.map((item) => textOf(resolve(item)))
      : isMap(node)
        ? node.items.map((pair) => pairText(textOf(pair.key), textOf(resolve(pair.value))))
        : [node === null ? '' : textOf(node)];
    if (!texts.every((text) => text !== undefined)) throw blame('its values cannot be nested');
    const spelled =
      definition.type === 'boolean'
        ? texts.map((text) => lookup(YAML_BOOLEANS, text.toLowerCase()) ?? text)
        : texts;
    given.set(name, { texts: spelled, blame });
  }
  return given;
}

function textOf(node: unknown): string | undefined {
  return isScalar(node) ? String(node.value).trim() : undefined;
}

function pairText(key: string | undefined, value: string | undefined): string | undefined {
  return key === undefined || value === undefined ? undefined : `${key}=${value}`;
}
