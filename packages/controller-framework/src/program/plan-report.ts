import { stringify } from 'yaml';
import { hideSecrets } from '../changes/secrets.js';
import { stringifyJson } from '../values/stringify.js';
import type { Plan } from '../manager/plan.js';

const SIGNS = { create: '+', update: '~', delete: '-' };

type PlannedChange = Plan['changes'][number];

/** 0 for no changes, 2 for some, and 1 if a part of the plan could not be made. */
export function planExitCode({ changes, errors }: Plan): number {
  return errors.length > 0 ? 1 : changes.length > 0 ? 2 : 0;
}

/** The plan as a readable diff or as JSON. The values of Secrets are hidden in both. */
export function formatPlan(plan: Plan, format: 'text' | 'json'): string {
  const changes = plan.changes.map(hideSecrets);
  if (format === 'json') return `${stringifyJson({ ...plan, changes }, 2)}\n`;
  const notes = (label: string, entries: Plan['errors']): string[] =>
    entries.map(
      ({ controller, subject, message }) =>
        `${label}: ${subject}${controller && ` (${controller})`}: ${message}`,
    );
  const lines = [
    ...(plan.release ? [`Behaving as Kubernetes ${plan.release}.`] : []),
    ...changes.flatMap(describe),
    ...notes('Not run', plan.idle ?? []),
    ...notes('Warning', plan.warnings),
    ...notes('Error', plan.errors),
    summarize(plan),
  ];
  // Names and messages come from users, and must not drive the terminal.
  return `${lines.map((line) => line.replace(/\p{Cc}/gu, ' ')).join('\n')}\n`;
}

function describe(change: PlannedChange): string[] {
  const { controller, action, resource, name, before, after, reason, objects = [] } = change;
  const side = (sign: string, value: unknown): string[] =>
    value === undefined
      ? []
      : stringify(value, { lineWidth: 0, aliasDuplicateObjects: false })
          .trimEnd()
          .split('\n')
          .map((line) => `    ${sign} ${line}`);
  return [
    `${SIGNS[action]} ${action} ${resource} ${name} (${controller})`,
    ...(reason ? [`    reason: ${[reason, ...objects].join(', ')}`] : []),
    ...(change.estimate ? [`    estimate: ${change.estimate}`] : []),
    ...side('-', before),
    ...side('+', after),
    '',
  ];
}

function summarize({ changes, errors }: Plan): string {
  const count = (action: string): number =>
    changes.filter((change) => change.action === action).length;
  const summary =
    changes.length === 0
      ? 'No changes'
      : `${count('create')} to create, ${count('update')} to update, ${count('delete')} to delete`;
  return errors.length > 0 ? `${summary} found; the plan is incomplete.` : `${summary}.`;
}
