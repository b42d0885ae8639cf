import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const JOURNAL_VARIABLE = 'OUTTREE_MUTATION_JOURNAL';

/** Each mutant that is still to be tried, by its ID. */
export type Assignment = Readonly<Record<string, { file: string; isCritical: boolean }>>;

export type Entry =
  | { readonly event: 'started'; readonly pid: number }
  | { readonly event: 'trying' | 'caught' | 'missed'; readonly id: string }
  | { readonly event: 'finished' };

/** How the command and a test process talk. It is on disk, because a mutant may hang the process. */
export class Journal {
  readonly #assignment: string;
  readonly #entries: string;

  constructor(folder: string) {
    this.#assignment = join(folder, 'assignment.json');
    this.#entries = join(folder, 'entries.jsonl');
  }

  assign(assignment: Assignment): void {
    writeFileSync(this.#assignment, JSON.stringify(assignment));
    writeFileSync(this.#entries, '');
  }

  assignment(): Assignment {
    return JSON.parse(readFileSync(this.#assignment, 'utf8')) as Assignment;
  }

  add(entry: Entry): void {
    appendFileSync(this.#entries, `${JSON.stringify(entry)}\n`);
  }

  entries(): Entry[] {
    const lines = readFileSync(this.#entries, 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line) as Entry);
  }
}
