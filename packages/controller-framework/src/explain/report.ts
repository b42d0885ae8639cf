import { formatDuration } from '../values/duration.js';
import { groupBy } from '../values/maps.js';
import { stringifyJson } from '../values/stringify.js';
import {
  type Answer,
  type Cascade,
  type Cause,
  type Explanation,
  type FollowedWait,
  type Intent,
  type Link,
  type StuckList,
  titleOf,
} from './answer.js';

const LONGEST_LINE = 1000;
const NAMED_CHANGES = 3;
/** Names and messages come from tenants, and must not drive the terminal or reorder a line. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const UNEXAMINED = {
  named: '',
  repeated: ', as above',
  absent: ' does not exist',
  unreadable: ' could not be read',
};

export function formatAnswer(answer: Answer, format: 'text' | 'json'): string {
  if (format === 'json') return `${stringifyJson(answer, 2).replace(UNPRINTABLE, escaped)}\n`;
  const gaps = answer.gaps.map((gap) => `Not seen: ${gap}.`);
  const lines =
    'stuck' in answer
      ? [...stuckLines(answer, gaps.length > 0), ...gaps]
      : 'deleted' in answer
        ? [...cascadeLines(answer), ...gaps]
        : explanationLines(answer, gaps);
  return `${lines.map((line) => clipped(line).replace(UNPRINTABLE, ' ')).join('\n')}\n`;
}

function explanationLines({ object, causes, manager }: Explanation, gaps: string[]): string[] {
  const notes = [...gaps, ...(manager ? [sentence(manager)] : [])];
  const alike = groupBy(causes, ({ object: { kind }, reason, remedy, message }) =>
    [kind, reason, remedy ?? message].join(),
  );
  const ending = [...alike.values()].map(causeLines);
  if (causes.length === 0) ending.push([allClear(object, gaps.length > 0)]);
  const parts = [linkLines(object, true), notes, ...ending].filter(({ length }) => length > 0);
  return parts.flatMap((part) => ['', ...part]).slice(1);
}

function allClear(link: Link, hasGaps: boolean): string {
  const { controllers = [], facts = [], changes = [], warnings = [] } = link;
  if (hasGaps) return 'Nothing that could be seen waits, but this answer is incomplete.';
  if (changes.length > 0) return 'Nothing waits but the changes above.';
  if (controllers.length + facts.length === 0)
    return 'Nothing waits that this program knows of, since none of its controllers has work on this object.';
  return warnings.length > 0
    ? 'Nothing waits, but see the warnings above.'
    : 'Nothing waits, and there is nothing to do.';
}

function linkLines(link: Link, isRoot = false): string[] {
  const {
    controllers = [],
    facts = [],
    changes = [],
    warnings = [],
    events = [],
    waits = [],
  } = link;
  if (link.unexamined) return [titleOf(link) + UNEXAMINED[link.unexamined]];
  const speakers = controllers.filter((name) =>
    [...changes, ...waits].some(({ controller }) => controller === name),
  );
  const shown = isRoot && speakers.length === 0 ? controllers : speakers;
  const body = [
    ...facts.map(sentence),
    ...changeLines(changes),
    ...warnings.map(({ reason, message }) => `Warning (${reason}): ${sentence(message)}`),
    ...events.map(
      ({ reason, message, seconds = 0 }) =>
        `Event ${age(seconds)} ago (${reason}): ${sentence(message)}`,
    ),
    ...waits.flatMap(waitLines),
    ...(link.leftOut ? [`It has ${link.leftOut} more waits, which are left out.`] : []),
  ];
  return [titleOf(link) + (shown.length > 0 ? ` (${shown.join(', ')})` : ''), ...indented(body)];
}

function waitLines({ reason, message, seconds, objects, leftOut }: FollowedWait): string[] {
  return [
    `Waits${seconds === undefined ? '' : ` for ${age(seconds)}`} (${reason}): ${sentence(message)}`,
    ...indented(objects.flatMap((each) => linkLines(each))),
    ...indented(leftOut ? [`${leftOut} more left out`] : []),
  ];
}

function changeLines(changes: readonly Intent[]): string[] {
  const alike = groupBy(changes, ({ action, resource, reason }) =>
    [action, resource, reason].join(),
  );
  return [...alike.values()].flatMap((group) =>
    group.slice(0, 1).map(({ action, resource, reason = '', estimate }) => {
      const all = [...new Set(group.map(({ name }) => name))];
      const more = all.length > NAMED_CHANGES ? ` and ${all.length - NAMED_CHANGES} more` : '';
      const names = all.slice(0, NAMED_CHANGES).join(', ') + more;
      return `Would ${action} ${resource} ${names} (${reason})${estimate ? `; ${estimate}` : ''}.`;
    }),
  );
}

function causeLines([first, ...others]: readonly Cause[]): string[] {
  if (!first) return [];
  const { object, message, remedy, risk } = first;
  return [
    `Cause: ${titleOf(object)}${others.length > 0 ? ` and ${others.length} more` : ''}: ${sentence(message)}`,
    // A remedy may end in a command, which a full stop would spoil.
    ...(remedy
      ? [`To unblock it: ${remedy.includes(': kubectl ') ? remedy : sentence(remedy)}`]
      : []),
    ...(risk ? [`Risk: ${sentence(risk)}`] : []),
  ];
}

function stuckLines({ stuck, stuckForSeconds }: StuckList, hasGaps: boolean): string[] {
  const period = age(stuckForSeconds);
  if (stuck.length === 0)
    return [`Nothing${hasGaps ? ' that could be seen' : ''} has been stuck for ${period}.`];
  return stuck.map((each) => {
    const { object, message } = each.cause;
    const source = titleOf(object) === titleOf(each) ? '' : `${titleOf(object)}: `;
    return `${age(each.seconds ?? 0).padEnd(6)} ${titleOf(each)}: ${source}${sentence(message)}`;
  });
}

function cascadeLines({ object, deleted, kept }: Cascade): string[] {
  const count = deleted.length === 1 ? '1 object' : `${deleted.length} objects`;
  return [
    `Deleting ${titleOf(object)} would take ${deleted.length > 0 ? `${count} with it:` : 'nothing with it.'}`,
    ...deleted.map((each) => {
      const held = each.finalizers?.length
        ? `, once it is free of ${each.finalizers.join(', ')}`
        : '';
      return `  ${titleOf(each)}, with ${titleOf(each.with)}${held}`;
    }),
    ...kept.map((each) => `${titleOf(each)} would stay, because ${each.because}.`),
  ];
}

/** In its two largest units. */
function age(seconds: number): string {
  const hours = Math.floor(seconds / 3600);
  if (hours >= 48) return `${Math.floor(hours / 24)}d${hours % 24}h`;
  return formatDuration(seconds * 1000).replace(/(?<=h\d+m).*|(?<=m)0s$/, '');
}

function sentence(text: string): string {
  return /[.!?]$/.test(text.trimEnd()) ? text.trimEnd() : `${text.trimEnd()}.`;
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function clipped(line: string): string {
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}...` : line;
}

/** JSON has escaped the line breaks within its strings, so one that is left is layout. */
function escaped(character: string): string {
  return character === '\n'
    ? character
    : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
