import { isRecord } from '../values/json.js';
import { lookup } from '../values/maps.js';
import type { ResourceDefinition } from './definition.js';
import { MANAGED_STATUS } from './object-schema.js';
import { issuesOf, type Schema } from './schema/standard.js';

/** One thing that is wrong with an object. */
export interface FieldProblem {
  /** As the API server writes it, such as `spec.ports[0].name`. */
  readonly path: string;
  readonly message: string;
}

export async function problemsOf(
  { group, versions }: ResourceDefinition,
  object: object,
): Promise<FieldProblem[]> {
  const { apiVersion, spec, status } = object as Record<string, unknown>;
  const known = Object.entries(versions).map(([name, each]) => [`${group}/${name}`, each] as const);
  const version = known.find(([name]) => name === apiVersion)?.[1];
  if (!version)
    return [{ path: 'apiVersion', message: `must be ${known.map(([name]) => name).join(' or ')}` }];
  return [
    ...(version.spec ? await specProblems(version.spec, spec) : []),
    ...(version.status ? await statusProblems(version.status, status ?? {}) : []),
  ];
}

async function specProblems(schema: Schema, spec: unknown): Promise<FieldProblem[]> {
  // An absent spec takes the schema's own default, or else is an empty one.
  if (spec === undefined && (await issuesOf(schema, spec)).length === 0) return [];
  const issues = await issuesOf(schema, spec ?? {});
  return issues.map(({ steps, message }) => ({ path: pathOf('spec', steps), message }));
}

async function statusProblems(schema: Schema, status: unknown): Promise<FieldProblem[]> {
  if (!isRecord(status)) return [{ path: 'status', message: 'must be an object' }];
  const own = Object.entries(status).filter(([name]) => !lookup(MANAGED_STATUS, name));
  if (own.length === 0) return [];
  return (await issuesOf(schema, Object.fromEntries(own)))
    .filter(({ steps: [field] }) => field === undefined || Object.hasOwn(status, field))
    .map(({ steps, message }) => ({ path: pathOf('status', steps), message }));
}

function pathOf(root: string, steps: readonly PropertyKey[]): string {
  const parts = steps.map((step) =>
    typeof step === 'string' && /^[\w-]+$/.test(step) ? `.${step}` : `[${String(step)}]`,
  );
  return root + parts.join('');
}
