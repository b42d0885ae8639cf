// The names that a policy's expressions can use.
import { check, type Scope } from '../../../cel/checker.js';
import { formatIssues } from '../../../cel/issues.js';
import { Unmanageable } from '../../../cel/limits.js';
import { parse } from '../../../cel/parser.js';
import {
  BOOL,
  DYN,
  INT,
  listOf,
  mapOf,
  named,
  objectOf,
  STRING,
  TIMESTAMP,
  type Type,
} from '../../../cel/types.js';

const STRINGS = listOf(STRING);
const TYPE_NAMES = 'bool bytes double int list map null_type optional_type string type uint';
const KEPT_IN_VARIABLES = new Set(
  'bool bytes double duration int list map null string timestamp uint'.split(' '),
);

function record(name: string, strings: string, others: Record<string, Type> = {}): Type {
  const texts = (strings.match(/\w+/g) ?? []).map((field) => [field, STRING] as const);
  return objectOf(`kubernetes.${name}`, [...texts, ...Object.entries(others)]);
}

const KIND = record('GroupVersionKind', 'group version kind');
const RESOURCE = record('GroupVersionResource', 'group version resource');
const REQUEST = record(
  'AdmissionRequest',
  'name namespace operation subResource requestSubResource',
  {
    kind: KIND,
    requestKind: KIND,
    resource: RESOURCE,
    requestResource: RESOURCE,
    userInfo: record('UserInfo', 'username uid', {
      groups: STRINGS,
      extra: mapOf(STRING, STRINGS),
    }),
    dryRun: BOOL,
    options: DYN,
  },
);
const NAMESPACE = record('Namespace', '', {
  metadata: record('NamespaceMetadata', 'name generateName namespace UID resourceVersion', {
    labels: mapOf(STRING, STRING),
    annotations: mapOf(STRING, STRING),
    finalizers: STRINGS,
    generation: INT,
    creationTimestamp: TIMESTAMP,
    deletionTimestamp: TIMESTAMP,
    deletionGracePeriodSeconds: INT,
  }),
  spec: record('NamespaceSpec', '', { finalizers: STRINGS }),
  status: record('NamespaceStatus', 'phase', {
    conditions: listOf(
      record('NamespaceCondition', 'type status reason message', { lastTransitionTime: TIMESTAMP }),
    ),
  }),
});

/** The scope for one kind of object. `variables` gains each variable as it is defined. */
export class PolicyScope {
  readonly #variables = new Map<string, Type>();
  readonly #names: ReadonlyMap<string, Type | undefined>;

  constructor(object: Type, params: Type | undefined) {
    this.#names = new Map([
      ...TYPE_NAMES.split(' ').map((name) => [name, named('type', named(name))] as const),
      ['object', object],
      ['oldObject', object],
      ['params', params],
      ['request', REQUEST],
      ['namespaceObject', NAMESPACE],
      ['authorizer', named('kubernetes.authorization.Authorizer')],
      [
        'variables',
        { ...named('kubernetes.variables'), field: (name) => this.#variables.get(name) },
      ],
    ]);
  }

  /** Any other name was accepted by the API server, such as `google` in a type's full name. */
  readonly #typeOf: Scope = (name) => (this.#names.has(name) ? this.#names.get(name) : DYN);

  /** The expression's type, or else `dyn` and what is wrong with it. */
  check(source: string): { type: Type; problem?: string } {
    try {
      const { type, issues } = check(parse(source), this.#typeOf);
      return issues.length > 0 ? { type: DYN, problem: formatIssues(source, issues) } : { type };
    } catch (error) {
      if (!(error instanceof Unmanageable)) throw error;
      return { type: DYN, problem: `not checked: ${error.message}` };
    }
  }

  /** The status has no place for a variable's own errors, so a faulty one is just `dyn`. */
  define(name: string, source: string): void {
    this.#variables.set(name, asVariable(this.check(source).type));
  }
}

/** The API server forgets the type of an object, an optional or a library's value in a variable. */
function asVariable({ name, params }: Type): Type {
  return KEPT_IN_VARIABLES.has(name) ? named(name, ...params.map(asVariable)) : DYN;
}
