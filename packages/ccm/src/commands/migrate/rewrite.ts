import { isEqual, isRecord, stringifyJson } from '@outtree/controller-framework';
import { Document, isMap, isScalar, isSeq, visit } from 'yaml';
import { DIALECT, type ManifestFile, mapDocuments } from '../documents.js';

const RENAMED_KEYS = new Map([
  ['awsElasticBlockStore', 'csi'],
  ['volumeID', 'volumeHandle'],
  ['fsType', 'csi.storage.k8s.io/fstype'],
]);

/**
 * Passes each document of a YAML or JSON text through `change`, and keeps the format and the
 * comments. A document that does not change keeps its very text.
 */
export function rewrite(
  file: ManifestFile,
  change: (value: unknown, place: string) => unknown,
): string {
  const { results, trailer } = mapDocuments(file, ({ document, place, source }, index, count) => {
    keepLargeIntegers(document);
    const before: unknown = document.toJS();
    const after = before === null ? null : change(before, place);
    if (isEqual(before, after)) return source;
    if (count === 1 && source.trimStart().startsWith('{')) return `${stringifyJson(after, 2)}\n`;
    // An empty document before this one ends ahead of its line break.
    const lineBreak = index > 0 && source.startsWith('\n') ? '\n' : '';
    return lineBreak + edited(document, before, after, index > 0);
  });
  return `${results.join('')}${trailer}`.replace(/\n?$/, '\n');
}

function keepLargeIntegers(document: Document): void {
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'number' && /^-?[1-9]\d{15,}$/.test(node.source ?? ''))
        node.value = BigInt(node.source ?? '');
    },
  });
}

function edited(document: Document, before: unknown, after: unknown, follows: boolean): string {
  const options = { lineWidth: 0, ...(follows && { directives: true }) };
  document.contents = editNode(document, document.contents, before, after) as Document['contents'];
  // An anchor ties values together, so an edit in place can change too much or too little.
  const isExact = (): boolean => {
    try {
      return keepsAnchors(document) && isEqual(document.toJS(), after);
    } catch {
      return false;
    }
  };
  if (isExact()) return document.toString(options);
  const fresh = new Document(after, { ...DIALECT, aliasDuplicateObjects: false });
  fresh.commentBefore = document.commentBefore;
  return fresh.toString(options);
}

/** An alias still stands for the node that it was read with, even if an edit has removed that. */
function keepsAnchors(document: Document): boolean {
  const anchors = new Map<string, unknown>();
  let kept = true;
  visit(document, {
    Alias(_key, alias) {
      kept &&= anchors.get(alias.source) === alias.resolve(document);
    },
    Value(_key, node) {
      if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return kept;
}

function editNode(document: Document, node: unknown, before: unknown, after: unknown): unknown {
  if (isEqual(before, after)) return node;
  if (isScalar(node) && typeof after === 'string') return Object.assign(node, { value: after });
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) {
    node.items = after.map((item: unknown, index) =>
      editNode(document, node.items[index], before[index], item),
    );
    return node;
  }
  if (!isMap(node) || !isRecord(before) || !isRecord(after)) return document.createNode(after);

  const missing = new Set(Object.keys(after));
  node.items = node.items.filter((pair) => {
    if (!isScalar(pair.key)) return true;
    const oldKey = String(pair.key.value);
    const key = missing.has(oldKey) ? oldKey : RENAMED_KEYS.get(oldKey);
    if (key === undefined || !missing.delete(key)) return false;
    if (key !== oldKey) pair.key.value = key;
    pair.value = editNode(document, pair.value, before[oldKey], after[key]);
    return true;
  });
  for (const key of missing) node.items.push(document.createPair(key, after[key]));
  return node;
}
