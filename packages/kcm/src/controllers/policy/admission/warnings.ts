import { setImmediate } from 'node:timers/promises';
import type { ExpressionWarning, PolicySpec } from './policy.js';
import { typeOfKind } from './schema-types.js';
import type { PolicySchemas } from './schemas.js';
import { PolicyScope } from './scope.js';

/** All warnings must fit in etcd beside the policy. */
const MAX_TOTAL_LENGTH = 200_000;
const MAX_LENGTH_PAST_TOTAL = 200;

/**
 * The type errors in a policy's validations. It does no I/O, and pauses between expressions only so
 * that a large policy cannot delay the Lease.
 */
export async function findWarnings(
  { variables = [], validations = [] }: PolicySpec,
  { objects, params }: PolicySchemas,
): Promise<ExpressionWarning[]> {
  const scopes = new Map<string, PolicyScope>();
  for (const [kind, schema] of objects) {
    const scope = new PolicyScope(
      typeOfKind('object', schema),
      params && typeOfKind('params', params),
    );
    for (const { name, expression } of variables)
      scope.define(name, await setImmediate(expression));
    scopes.set(kind, scope);
  }

  const warnings: ExpressionWarning[] = [];
  let room = MAX_TOTAL_LENGTH;
  for (const [index, validation] of validations.entries()) {
    for (const field of ['expression', 'messageExpression'] as const) {
      const source = validation[field];
      if (!source) continue;
      const reports: string[] = [];
      for (const [kind, scope] of scopes) {
        const { problem } = scope.check(await setImmediate(source));
        if (problem) reports.push(`${kind}: ${problem}\n`);
      }
      const warning = shorten(reports.join('\n'), Math.max(room, MAX_LENGTH_PAST_TOTAL));
      room -= warning.length;
      if (warning) warnings.push({ fieldRef: `spec.validations[${index}].${field}`, warning });
    }
  }
  return warnings;
}

function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}...` : text;
}
