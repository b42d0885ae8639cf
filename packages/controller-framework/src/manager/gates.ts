import { type Flag, parseBoolean, splitList, splitPair } from '../flags/flag.js';
import { didYouMean } from '../support/suggest.js';
import { lookup } from '../values/maps.js';

/** A feature gate, which `--feature-gates` turns on or off. */
export interface Gate {
  readonly stage: 'alpha' | 'beta' | 'stable' | 'deprecated';
  readonly default: boolean;
  /** It may be named, but only with its default. */
  readonly locked?: boolean;
  /** The release that the program behaves as does not have it, so only its own name sets it. */
  readonly absent?: boolean;
}

/** A program's feature gates by name. */
export type GateTable = Readonly<Record<string, Gate>>;

const STAGE_SWITCHES = { alpha: 'AllAlpha', beta: 'AllBeta' };

/**
 * A program's feature gates as its flags set them. `enabled` throws for a name that is not in the
 * table.
 */
export class FeatureGates {
  readonly table: GateTable;
  /** The gates that `--feature-gates` names. */
  readonly given: ReadonlyMap<string, boolean>;

  readonly #asked = new Set<string>();

  constructor(table: GateTable, given: ReadonlyMap<string, boolean> = new Map()) {
    this.table = table;
    this.given = given;
  }

  /** The gates that are set against their defaults, though they are locked or nothing has asked about them. */
  get unheeded(): string[] {
    return [...this.given]
      .filter(([name, value]) => {
        const gate = lookup(this.table, name);
        return gate?.default === !value && (gate.locked === true || !this.#asked.has(name));
      })
      .map(([name]) => name);
  }

  enabled(name: string): boolean {
    const gate = lookup(this.table, name);
    if (!gate) throw new Error(`feature gate ${name} is not in this program's table`);
    this.#asked.add(name);
    return this.#isOn(name, gate);
  }

  /** Every gate of the release. Reading this does not count as asking. */
  get states(): { name: string; stage: Gate['stage']; isOn: boolean }[] {
    return Object.entries(this.table)
      .filter(([, { absent }]) => !absent)
      .map(([name, gate]) => ({ name, stage: gate.stage, isOn: this.#isOn(name, gate) }));
  }

  #isOn(name: string, gate: Gate): boolean {
    if (gate.locked) return gate.default;
    const stageSwitch = gate.absent ? undefined : lookup(STAGE_SWITCHES, gate.stage);
    return this.given.get(name) ?? this.given.get(stageSwitch ?? '') ?? gate.default;
  }
}

export function featureGatesFlag(table: GateTable): Flag<FeatureGates> {
  const known = [...Object.keys(table), ...Object.values(STAGE_SWITCHES)];
  const read = (pair: string): [string, boolean] => {
    const [typed, text] = splitPair(pair.replace(/^(kube)?:/, ''));
    const name = known.find((candidate) => candidate.toLowerCase() === typed.toLowerCase());
    if (!name) throw new Error(`unknown gate ${JSON.stringify(typed)}${didYouMean(typed, known)}`);
    const value = parseBoolean(text);
    const gate = lookup(table, name);
    if (gate?.locked && value !== gate.default)
      throw new Error(`${name} is locked to ${String(gate.default)}`);
    return [name, value];
  };
  return {
    type: 'Gate=true|false,...',
    help: 'Turns features on or off. AllAlpha and AllBeta set every gate of that stage.',
    default: new FeatureGates(table),
    defaultText: '',
    parse: (texts) => new FeatureGates(table, new Map(splitList(texts).map(read))),
  };
}
