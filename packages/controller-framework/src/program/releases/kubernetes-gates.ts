import type { Gate, GateTable } from '../../manager/gates.js';
import { GATES_BY_LIFE } from './gate-lives.js';
import { ASSUMED, OLDEST, type Release } from './release.js';

const ABSENT = '.';
const STATES: Readonly<Record<string, Gate>> = {
  a: { stage: 'alpha', default: false },
  A: { stage: 'alpha', default: true },
  b: { stage: 'beta', default: false },
  B: { stage: 'beta', default: true },
  s: { stage: 'stable', default: true },
  S: { stage: 'stable', default: true, locked: true },
  d: { stage: 'deprecated', default: false },
  D: { stage: 'deprecated', default: true },
  x: { stage: 'deprecated', default: false, locked: true },
  X: { stage: 'deprecated', default: true, locked: true },
};

function tableOf(gateOf: (life: string) => Gate): GateTable {
  return Object.fromEntries(
    Object.entries(GATES_BY_LIFE).flatMap(([life, names]) =>
      names.split(/\s+/).map((name) => [name, gateOf(life)]),
    ),
  );
}

/** A gate that is yet to come is off, and one that has gone stays as it last was. */
export function gatesOf(release: Release): GateTable {
  return tableOf((life) => {
    const lived = life.slice(0, release - OLDEST + 1);
    const last = STATES[lived.replaceAll(ABSENT, '').slice(-1)];
    return {
      stage: 'alpha',
      default: false,
      ...last,
      ...(lived.endsWith(ABSENT) && { absent: true }),
    };
  });
}

/** The gates as a command line may name them: locked only if every release that has one locks it. */
export const gatesOfAnyRelease: GateTable = tableOf((life) => ({
  stage: 'alpha',
  default: false,
  ...STATES[life.replaceAll(ABSENT, '').charAt(0)],
}));

/** Every gate that the components of Kubernetes 1.34 accept, since one list is often given to all. */
export const kubernetesGates: GateTable = Object.fromEntries(
  Object.entries(gatesOf(ASSUMED)).filter(([, { absent }]) => !absent),
);
