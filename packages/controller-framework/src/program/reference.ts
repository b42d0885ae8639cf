import type { Flag, FlagSet } from '../flags/flag.js';
import type { Command } from './command.js';
import type { Controller } from '../manager/controller.js';
import { marksOf } from './help.js';
import { flagsOfCommand, ProgramFlags } from './program-flags.js';
import type { Outline } from './program.js';
import { removalsOf } from './removal-limits-flag.js';

/** A Markdown page of a program's controllers, commands and flags. */
export function formatReference(program: Outline): string {
  const { name, summary, controllers, commands = [] } = program;
  const removals = removalsOf(controllers).map(({ reason, controller, meaning }) => [
    code(reason),
    code(controller),
    escape(meaning),
  ]);
  const blocks = [
    `# ${name} reference`,
    escape(summary),
    '## Controllers',
    table(['Name (aliases)', 'What it does', 'ServiceAccount'], controllers.map(controllerRow)),
    ...(removals.length > 0
      ? ['## Reasons for removals', table(['Reason', 'Controller', 'What is removed'], removals)]
      : []),
    '## Flags',
    ...new ProgramFlags(program).sections.flatMap(({ title, flags }) => [
      `### ${title}`,
      flagTable(flags),
    ]),
    ...(commands.length > 0
      ? ['## Commands', ...commands.flatMap((command) => commandBlocks(program, command))]
      : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function controllerRow(controller: Controller<never>): string[] {
  const { name, aliases = [], summary = '' } = controller;
  return [
    code(name) + (aliases.length > 0 ? ` (${aliases.map(code).join(', ')})` : ''),
    [...marksOf(controller).map((mark) => `_[${mark}]_`), escape(summary)].join(' '),
    controller.cloudOnly ? '' : code(controller.serviceAccount),
  ];
}

function commandBlocks(program: Outline, command: Command<never>): string[] {
  const { name, operands, summary } = command;
  return [
    `### ${code(operands ? `${name} ${operands}` : name)}`,
    escape(summary),
    flagTable(flagsOfCommand(program, command)),
  ];
}

function flagTable(flags: FlagSet): string {
  return table(['Flag', 'Type', 'Default', 'Meaning'], Object.entries(flags).map(flagRow));
}

function flagRow([name, flag]: [string, Flag<unknown>]): string[] {
  const { short, type, defaultText, help, noEffect } = flag;
  const names = [...(short ? [`-${short}`] : []), `--${name}`].map(code).join(', ');
  return noEffect === undefined
    ? [names, code(type), code(defaultText), escape(help)]
    : [names, code(type), '', `_[no effect]_ ${escape(noEffect)}`];
}

function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  return [headings, headings.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

function code(text: string | undefined): string {
  return text ? `\`${text}\`` : '';
}

function escape(text: string): string {
  return text.replace(/[\\*_<[]/g, '\\$&');
}
