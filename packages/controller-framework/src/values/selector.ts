import { parseInt64 } from './integer.js';
import { compareText } from './compare.js';
import { lookup, type StringMap } from './maps.js';

/** One term of a selector. */
export interface Requirement {
  readonly key: string;
  /** `In`, `NotIn`, `Exists`, `DoesNotExist` or, in a node selector, `Gt` or `Lt`. */
  readonly operator: string;
  readonly values?: readonly string[];
}

/** All parts must hold, so an empty selector matches everything. */
export interface LabelSelector {
  readonly matchLabels?: StringMap;
  readonly matchExpressions?: readonly Requirement[];
}

/** Field paths and the values that they must have, such as `{ 'metadata.name': 'default' }`. */
export type FieldSelector = StringMap;

/** An empty selector matches everything, and a term with an unknown operator nothing. */
export function matchesSelector(selector: LabelSelector, labels: StringMap | undefined): boolean {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  return (
    Object.keys(matchLabels).every((key) => lookup(labels, key) === matchLabels[key]) &&
    matchExpressions.every((requirement) => meets(requirement, lookup(labels, requirement.key)))
  );
}

function meets({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case 'In':
      return value !== undefined && isAmong(value, values);
    case 'NotIn':
      return value === undefined || !isAmong(value, values);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
      return integer(value) > integer(values[0]);
    case 'Lt':
      return integer(value) < integer(values[0]);
    default:
      return false;
  }
}

const SHORT_LIST = 16;
/** One selector is tried on every pod of a namespace, and may list 100,000 values. */
const longLists = new WeakMap<readonly string[], ReadonlySet<string>>();

function isAmong(value: string, values: readonly string[]): boolean {
  if (values.length <= SHORT_LIST) return values.includes(value);
  const set = longLists.get(values) ?? new Set(values);
  longLists.set(values, set);
  return set.has(value);
}

/** What is no int64 is neither greater nor less than anything. */
function integer(text: string | undefined): bigint | number {
  return parseInt64(text) ?? NaN;
}

const WORD = String.raw`[\w./-]`;
const PLAIN = new RegExp(`^${WORD}*$`);
const TERM = new RegExp(
  String.raw`\s*(?:!\s*(?<absent>${WORD}+)|(?<key>${WORD}+)(?:\s*(?<sign>==?|!=|[<>])\s*(?<value>${WORD}*)|\s+(?<set>in|notin)\s*\((?<values>[\w\s.,-]*)\))?)\s*(?:,(?!\s*$)|$)`,
  'gy',
);
const OPERATORS: StringMap = {
  '=': 'In',
  '==': 'In',
  '!=': 'NotIn',
  '>': 'Gt',
  '<': 'Lt',
  in: 'In',
  notin: 'NotIn',
};

/**
 * Reads a selector as kubectl takes it: `app=web,tier notin (a,b),!legacy`. It throws if it is
 * none.
 */
export function parseSelector(text: string): LabelSelector {
  const compact = text.trim().replace(/\s+/g, ' ');
  const terms = [...compact.matchAll(TERM)];
  if (terms.map(([term]) => term).join('') !== compact) {
    throw new SyntaxError(`${JSON.stringify(text)} is not a label selector`);
  }
  const matchExpressions = terms.map(({ groups }): Requirement => {
    const { absent, key = '', sign, value = '', set, values } = groups ?? {};
    if (absent) return { key: absent, operator: 'DoesNotExist' };
    const operator = lookup(OPERATORS, sign ?? set ?? '');
    if (!operator) return { key, operator: 'Exists' };
    return { key, operator, values: values?.split(',').map((item) => item.trim()) ?? [value] };
  });
  return { matchExpressions };
}

/** Writes a selector as Kubernetes does. Throws on text that would change its meaning. */
export function formatSelector({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => ({
      key,
      text: `${plain(key)}=${plain(value)}`,
    })),
    ...matchExpressions.map((term) => ({ key: term.key, text: formatRequirement(term) })),
  ]
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ text }) => text)
    .join(',');
}

function formatRequirement({ key, operator, values = [] }: Requirement): string {
  const list = values.map(plain).sort().join(',');
  const text = lookup(
    {
      In: `${key} in (${list})`,
      NotIn: `${key} notin (${list})`,
      Exists: key,
      DoesNotExist: `!${key}`,
      Gt: `${key}>${list}`,
      Lt: `${key}<${list}`,
    },
    operator,
  );
  if (!plain(key) || !text)
    throw new SyntaxError(`${JSON.stringify(`${key} ${operator}`)} is not a selector term`);
  return text;
}

function plain(text: string): string {
  if (PLAIN.test(text)) return text;
  throw new SyntaxError(`${JSON.stringify(text)} is not a label key or value`);
}

export function formatFieldSelector(selector: FieldSelector): string {
  return Object.entries(selector)
    .map(([path, value]) => `${plain(path)}=${value.replace(/[\\,=]/g, '\\$&')}`)
    .join(',');
}
