import type { Node } from 'yaml';
import { flag, type ValuesOf } from '../flags/flag.js';
import type { Logger } from '../support/logger.js';
import { readYamlMapping } from '../support/yaml-file.js';
import { isRecord } from '../values/json.js';
import type { ControllerName } from '../manager/controller.js';
import type { ElectionSettings } from './election-flags.js';

const ANY_COMPONENT = '*';
const DEFAULT: MigrationFile = {
  leaderName: 'cloud-provider-extraction-migration',
  controllerLeaders: ['route', 'service', 'cloud-node-lifecycle'].map((name) => ({
    name,
    component: ANY_COMPONENT,
  })),
};

export const migrationFlags = {
  'enable-leader-migration': flag.boolean(
    false,
    'Run the controllers that move between managers only while also holding a Lease that those managers share.',
  ),
  'leader-migration-config': flag.string(
    '',
    'A LeaderMigrationConfiguration that names that Lease and those controllers. Without it, they are the three cloud controllers.',
  ),
};

interface MigrationFile {
  readonly leaderName: string;
  readonly controllerLeaders: readonly { readonly name: string; readonly component: string }[];
}

interface Migration {
  readonly leaseName: string;
  /** Whether each controller that moves may run in this program. */
  readonly mayRunHere: ReadonlyMap<string, boolean>;
}

export function readMigration(
  flags: ValuesOf<typeof migrationFlags>,
  component: string,
): Migration | undefined {
  if (!flags['enable-leader-migration']) return undefined;
  const path = flags['leader-migration-config'];
  const { leaderName, controllerLeaders } = path ? readMigrationFile(path) : DEFAULT;
  const entries = controllerLeaders.map(
    ({ name, component: home }) =>
      [name.toLowerCase(), [ANY_COMPONENT, component].includes(home.toLowerCase())] as const,
  );
  return { leaseName: leaderName, mayRunHere: new Map(entries) };
}

function readMigrationFile(path: string): MigrationFile {
  const { document, errorAt } = readYamlMapping('leader-migration-config', path, 'failsafe');
  const {
    kind,
    leaderName,
    resourceLock = 'leases',
    controllerLeaders,
  } = (document?.toJS() ?? {}) as Record<string, unknown>;
  const fail = (key: string, problem: string): Error =>
    errorAt((document?.get(key, true) as Node | undefined)?.range?.[0] ?? 0, `${key} ${problem}`);
  if (kind !== 'LeaderMigrationConfiguration')
    throw fail('kind', 'must be LeaderMigrationConfiguration');
  if (typeof leaderName !== 'string' || !/^[a-z0-9][a-z0-9.-]*$/.test(leaderName))
    throw fail('leaderName', 'must be the name of a Lease, in lower case');
  if (resourceLock !== 'leases') throw fail('resourceLock', 'must be leases');
  const isEntry = (entry: unknown): entry is MigrationFile['controllerLeaders'][number] =>
    isRecord(entry) && typeof entry.name === 'string' && typeof entry.component === 'string';
  if (
    !Array.isArray(controllerLeaders) ||
    controllerLeaders.length === 0 ||
    !controllerLeaders.every(isEntry)
  ) {
    throw fail('controllerLeaders', 'must be a list, each with a name and a component');
  }
  return { leaderName, controllerLeaders };
}

/** The main Lease, and the shared one if a controller here needs it, each with its controllers. */
export function assignLeases<C extends ControllerName>(
  all: readonly C[],
  main: ElectionSettings,
  migration: Migration | undefined,
  log: Logger,
): { lease: ElectionSettings; controllers: C[] }[] {
  const [staying, moving]: [C[], C[]] = [[], []];
  for (const controller of all) {
    const mayRun = [controller.name, ...(controller.aliases ?? [])]
      .map((name) => migration?.mayRunHere.get(name))
      .find((entry) => entry !== undefined);
    if (mayRun === false)
      log.info('Skipping controller', {
        controller: controller.name,
        reason: '--leader-migration-config gives it to another manager',
      });
    else (mayRun ? moving : staying).push(controller);
  }
  const shared =
    migration && moving.length > 0
      ? [
          {
            lease: { ...main, lease: { ...main.lease, name: migration.leaseName } },
            controllers: moving,
          },
        ]
      : [];
  return [{ lease: main, controllers: staying }, ...shared];
}
