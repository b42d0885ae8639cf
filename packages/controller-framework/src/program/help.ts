import type { Flag } from '../flags/flag.js';
import type { Command } from './command.js';
import type { Controller } from '../manager/controller.js';
import { type FlagSection, flagsOfCommand, type ProgramFlags } from './program-flags.js';
import type { Outline } from './program.js';

const WIDTH = 100;

export function programHelp(program: Outline, flags: ProgramFlags): string {
  const { name, summary, commands = [], controllers } = program;
  return paragraphs([
    [`Usage: ${name} ${commands.length > 0 ? '[COMMAND] ' : ''}[FLAGS]`],
    wrap(summary, ''),
    commands.length > 0
      ? [
          'Commands:',
          ...commands.flatMap((command) => [`  ${usageOf(command)}`, ...wrap(command.summary)]),
        ]
      : [],
    ['Controllers:', ...controllers.map(controllerLine)],
    ...flags.sections.map(sectionLines),
  ]);
}

export function commandHelp(program: Outline, command: Command<never>): string {
  return paragraphs([
    [`Usage: ${program.name} ${usageOf(command)} [FLAGS]`],
    wrap(command.summary, ''),
    sectionLines({ title: 'Flags', flags: flagsOfCommand(program, command) }),
    [`It also takes every flag in ${program.name} --help.`],
  ]);
}

/** What keeps a controller from running under `--controllers=*`. */
export function marksOf(controller: Controller<never>): string[] {
  if (controller.cloudOnly) return ['cloud only: never runs here'];
  const { disabledByDefault, gates = [] } = controller;
  return [
    ...(disabledByDefault ? ['off by default'] : []),
    ...(gates.length > 0 ? [`gated by ${gates.join(', ')}`] : []),
  ];
}

function usageOf({ name, operands }: Command<never>): string {
  return operands ? `${name} ${operands}` : name;
}

function controllerLine(controller: Controller<never>): string {
  const aliases = controller.aliases?.length ? ` (${controller.aliases.join(', ')})` : '';
  return [`  ${controller.name}${aliases}`, ...marksOf(controller).map((mark) => `[${mark}]`)].join(
    ' ',
  );
}

function sectionLines({ title, flags }: FlagSection): string[] {
  return [
    `${title}:`,
    ...Object.entries(flags).flatMap(([name, definition]) => flagLines(name, definition)),
  ];
}

function flagLines(
  name: string,
  { type, help, defaultText, short, noEffect }: Flag<unknown>,
): string[] {
  const usage = `${short ? `-${short}, ` : ''}--${name}${type === 'boolean' ? '' : ` ${type}`}`;
  const text =
    noEffect === undefined
      ? `${help}${defaultText ? ` (default ${defaultText})` : ''}`
      : `[no effect] ${noEffect}`;
  return [`  ${usage}`, ...wrap(text)];
}

function wrap(text: string, indent = '      '): string[] {
  const lines =
    text.match(new RegExp(`\\S.{0,${WIDTH - indent.length - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [];
  return lines.map((line) => indent + line);
}

function paragraphs(blocks: readonly (readonly string[])[]): string {
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
