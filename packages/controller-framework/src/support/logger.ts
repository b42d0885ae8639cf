import { stringifyJson } from '../values/stringify.js';
import type { Clock } from './clock.js';
import { causesOf, isUnsent, messageOf, stackIfUnexpected } from './errors.js';
import { Repeats } from './repeats.js';

type LogFields = Readonly<Record<string, unknown>>;
type Severity = 'I' | 'W' | 'E';

interface LogSettings {
  readonly program: string;
  readonly format: 'text' | 'json';
  /** As `-v`: 2 shows each change, 4 each reconcile, and 6 each request. -1 hides `info`. */
  verbosity: number;
  readonly clock: Clock;
  readonly write: (line: string) => void;
}

/** Writes klog's text or JSON format. One call is one line, whatever the values hold. */
export class Logger {
  readonly #settings: LogSettings;
  readonly #fields: LogFields;
  readonly #repeats: Repeats;

  constructor(settings: LogSettings, fields: LogFields = {}, repeats = new Repeats()) {
    this.#settings = settings;
    this.#fields = fields;
    this.#repeats = repeats;
  }

  /** A logger that adds these fields to every line. */
  with(fields: LogFields): Logger {
    return new Logger(this.#settings, { ...this.#fields, ...fields }, this.#repeats);
  }

  /** Changes `-v` for all loggers of this program. */
  setVerbosity(level: number): void {
    this.#settings.verbosity = level;
  }

  /** Whether `-v` is at least `level`, for a line that is costly to make. */
  shows(level: number): boolean {
    return level <= this.#settings.verbosity;
  }

  info(message: string, fields?: LogFields): void {
    this.verbose(0, message, fields);
  }

  /** Logs only when `-v` is at least `level`. */
  verbose(level: number, message: string, fields?: LogFields): void {
    if (this.shows(level)) this.#write('I', level, message, fields);
  }

  warn(message: string, fields?: LogFields): void {
    this.#write('W', 0, message, fields);
  }

  /**
   * The same error is logged once a minute, with the number of `repeats` since, and in between only
   * at `-v=4`. Lines that differ in `details` alone count as the same.
   */
  error(error: unknown, message: string, fields?: LogFields, details?: LogFields): void {
    if (isUnsent(error)) return;
    const err = messageOf(error);
    const identity = stringifyJson([message, err, this.#fields, fields]);
    const repeats = this.#repeats.admit(identity, this.#settings.clock.monotonic());
    const causes = causesOf(error).join(': ') || undefined;
    const all = { err, causes, ...fields, stack: stackIfUnexpected(error), ...details };
    if (repeats === undefined) this.verbose(4, message, all);
    else this.#write('E', 0, message, { ...all, repeats: repeats || undefined });
  }

  #write(severity: Severity, level: number, message: string, fields?: LogFields): void {
    const { program, format, clock, write } = this.#settings;
    const entries = Object.entries({ ...this.#fields, ...fields })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [key, value instanceof Error ? messageOf(value) : value] as const);
    if (format === 'json') {
      // As in klog, errors are the lines that have no level.
      const v = severity === 'E' ? undefined : level;
      write(
        `${stringifyJson({ ts: clock.now(), msg: message, v, ...Object.fromEntries(entries) })}\n`,
      );
    } else {
      const pairs = entries.map(([key, value]) => ` ${key}=${stringifyJson(value)}`).join('');
      write(`${header(severity, clock.now(), program)} ${JSON.stringify(message)}${pairs}\n`);
    }
  }
}

// Log collectors expect `file:line` before the bracket, and a bundle has no useful ones.
function header(severity: Severity, now: number, program: string): string {
  const iso = new Date(now).toISOString();
  const time = `${iso.slice(5, 7)}${iso.slice(8, 10)} ${iso.slice(11, 23)}000`;
  return `${severity}${time} ${String(process.pid).padStart(7)} ${program}:0]`;
}
