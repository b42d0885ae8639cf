import { CloudConfigError } from '@outtree/cloud-provider-api';
import { parse } from 'ini';

export interface Assignment {
  readonly line: number;
  readonly key: string;
  /** Absent for a key that stands alone, with no `=`. */
  readonly value?: string;
}

export interface Section {
  readonly line: number;
  readonly name: string;
  readonly subsection?: string;
  readonly assignments: Assignment[];
}

export interface ConfigFile {
  readonly path: string;
  readonly text: string;
}

const MAX_LENGTH = 256 * 1024;
const HEADER = /^\[\s*([a-z][a-z\d-]*)(?:\s+"((?:[^"\\]|\\["\\])+)")?\s*\]\s*(?:[;#].*)?$/i;
const ASSIGNMENT = /^([a-z][a-z\d-]*)\s*(?:=(.*)|[;#].*)?$/i;
const QUOTED = String.raw`"(?:[^"\\]|\\["\\nt])*"`;
const PIECE = new RegExp(String.raw`${QUOTED}|\\"|[^"\\;#]+`, 'gy');

export function errorAt({ path }: ConfigFile, line: number, message: string): CloudConfigError {
  return new CloudConfigError(`${path}:${line}: ${message}`);
}

/**
 * Reads the INI dialect of Go's gcfg. `ini` gets one checked statement at a time, because over a
 * whole file it keeps no line numbers and takes malformed lines for keys.
 */
export function readSections(file: ConfigFile): Section[] {
  if (file.text.length > MAX_LENGTH) {
    throw new CloudConfigError(`${file.path}: a cloud config may have at most 256 KiB`);
  }
  const sections: Section[] = [];
  const lines = file.text.split(/\r\n|[\r\n]/);
  for (let index = 0; index < lines.length; index++) {
    const line = index + 1;
    const text = (lines[index] ?? '').trim();
    if (/^([;#]|$)/.test(text)) continue;
    if (text.includes('\0')) throw errorAt(file, line, 'this is not UTF-8 text; save it as UTF-8');

    if (text.startsWith('[')) {
      const [, name, subsection] = HEADER.exec(text) ?? [];
      if (!name) throw errorAt(file, line, 'expected [Section] or [Section "name"]');
      sections.push({ line, name, subsection, assignments: [] });
      continue;
    }

    const [, key, written] = ASSIGNMENT.exec(text) ?? [];
    if (!key) {
      throw errorAt(file, line, 'expected Key = value, with only letters, digits and - in the key');
    }
    const section = sections.at(-1);
    if (!section) throw errorAt(file, line, `${key} is in no section; put [Global] above it`);
    if (written === undefined) {
      section.assignments.push({ line, key });
      continue;
    }

    let { value, rest } = splitValue(written);
    while (rest === '\\') {
      const continued = splitValue((lines[++index] ?? '').trimEnd());
      [value, rest] = [value + continued.value, continued.rest];
    }
    if (/^["\\]/.test(rest)) {
      throw errorAt(file, line, `the value of ${key} has an unclosed quote or a stray backslash`);
    }
    section.assignments.push({ line, key, value: decode(value) });
  }
  return sections;
}

/** Takes a value's quoted and plain pieces. The rest is a comment, a continuation or an error. */
function splitValue(text: string): { value: string; rest: string } {
  const value = text.match(PIECE)?.join('') ?? '';
  return { value, rest: text.slice(value.length) };
}

/** In gcfg quotes may cover part of a value. For `ini` they must cover all of it. */
function decode(value: string): string {
  const unquoted = value
    .trim()
    .replace(/\\.|"/g, (match) => (match === '"' ? '' : match))
    .replaceAll('\t', String.raw`\t`);
  return String(parse(`value = "${unquoted}"`).value);
}
