// What a migration of a custom resource writes in the status of its definition.
import { findCondition, withCondition } from '@outtree/controller-framework';
import type { CustomResourceDefinition } from '@outtree/controller-framework/kinds';
import type { Condition } from '../../../kinds.js';

const TYPE = 'StorageMigrating';

export interface DefinitionStatus {
  readonly conditions: readonly Condition[];
  readonly storedVersions?: readonly string[];
}

/** It has the generation too, since a server may drop the condition's `observedGeneration`. */
function runningMessage({ metadata }: CustomResourceDefinition): string {
  return `A migration began at generation ${String(metadata.generation)}`;
}

function withMark(
  { metadata, status }: CustomResourceDefinition,
  mark: Omit<Condition, 'type'>,
  now: number,
): DefinitionStatus {
  const wanted = { type: TYPE, observedGeneration: metadata.generation, ...mark };
  return { conditions: withCondition<Condition>(status.conditions, wanted, now) };
}

export function atStart(definition: CustomResourceDefinition, now: number): DefinitionStatus {
  const message = runningMessage(definition);
  return withMark(definition, { status: 'True', reason: 'MigrationRunning', message }, now);
}

/** The old versions go only if every object was rewritten under the definition as it still is. */
export function atEnd(
  definition: CustomResourceDefinition,
  hasSucceeded: boolean,
  now: number,
): DefinitionStatus | undefined {
  const mark = findCondition<Condition>(definition.status.conditions, TYPE);
  if (mark?.status !== 'True') return undefined;
  const ended = (reason: string, message: string): DefinitionStatus =>
    withMark(definition, { status: 'False', reason, message }, now);
  if (!hasSucceeded) return ended('MigrationFailed', 'Some objects may be in an old version');
  const isUnchanged =
    mark.observedGeneration === definition.metadata.generation ||
    mark.message === runningMessage(definition);
  if (!isUnchanged)
    return ended(
      'MigrationSucceeded',
      'storedVersions stays, as the definition changed meanwhile; migrate again',
    );
  return {
    ...ended('MigrationSucceeded', 'Every object is in the storage version'),
    storedVersions: definition.spec.versions
      .filter(({ storage }) => storage)
      .map(({ name }) => name),
  };
}
