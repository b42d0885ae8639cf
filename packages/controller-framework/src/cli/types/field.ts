import { isRecord } from '../../values/json.js';
import { lookup } from '../../values/maps.js';

/** A value in a manifest, which names its own path when it is not what it should be. */
export class Field {
  constructor(
    readonly value: unknown,
    readonly path = '',
  ) {}

  /** Kubernetes reads a null as an absent field. */
  get isSet(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  at(key: string): Field {
    return new Field(lookup(this.#mapping(), key), this.path ? `${this.path}.${key}` : key);
  }

  keys(): string[] {
    return Object.keys(this.#mapping());
  }

  items(): Field[] {
    const list = this.value ?? [];
    if (!Array.isArray(list)) this.refuse('must be a list');
    return list.map((item, index) => new Field(item, `${this.path}[${index}]`));
  }

  text(): string {
    if (!this.isSet || this.value === '') this.refuse('is missing');
    return this.optionalText();
  }

  optionalText(): string {
    const text = this.value ?? '';
    return typeof text === 'string' ? text : this.refuse('must be text, so quote it');
  }

  flag(): boolean {
    const flag = this.value ?? false;
    return typeof flag === 'boolean' ? flag : this.refuse('must be true or false');
  }

  oneOf(...allowed: string[]): string {
    const text = this.text();
    if (allowed.includes(text)) return text;
    return this.refuse(`must be ${allowed.join(' or ')}, not ${JSON.stringify(text.slice(0, 80))}`);
  }

  /** A key that is misspelt or misplaced would give a wrong type without a word. */
  allowOnly(known: RegExp): void {
    const unknown = this.keys().find((key) => !known.test(key));
    if (unknown !== undefined) this.at(unknown).refuse('is not a field of a CRD');
  }

  refuse(problem: string): never {
    throw new Error(`${this.path || 'the document'} ${problem}`);
  }

  #mapping(): Readonly<Record<string, unknown>> {
    const mapping = this.value ?? {};
    return isRecord(mapping) ? mapping : this.refuse('must be a mapping');
  }
}
