import { expect, it } from 'vitest';
import { scratchFile } from '../../test/scratch-file.js';
import { Settings } from '../flags/settings.js';
import { UsageError } from '../support/errors.js';
import { quietInstruments } from '../testing/connect.js';
import { assignLeases, migrationFlags, readMigration } from './leader-migration.js';

const ON = '--enable-leader-migration';
const main = {
  lease: { namespace: 'ns', name: 'main' },
  leaseMs: 3,
  renewDeadlineMs: 2,
  retryMs: 1,
};
const controllers = [
  { name: 'job' },
  { name: 'route' },
  { name: 'service-lb', aliases: ['service'] },
  { name: 'cloud-node-lifecycle' },
];
const ALL = controllers.map(({ name }) => name);

function assign(args: string[], write?: (line: string) => void) {
  const migration = readMigration(new Settings(args, migrationFlags).of(migrationFlags), 'ccm');
  return assignLeases(controllers, main, migration, quietInstruments(write).log).map(
    ({ lease, controllers: under }) => ({ ...lease, names: under.map(({ name }) => name) }),
  );
}
const under = (name: string, names: string[]) => ({
  ...main,
  lease: { namespace: 'ns', name },
  names,
});
const withFile = (fields: Record<string, string>) => {
  const all = { kind: 'LeaderMigrationConfiguration', leaderName: 'shared', ...fields };
  const text = Object.entries(all)
    .map((entry) => entry.join(': '))
    .join('\n');
  return [ON, `--leader-migration-config=${scratchFile(text)}`];
};

it.each([
  [[], [under('main', ALL)]],
  [['--leader-migration-config=unread'], [under('main', ALL)]],
  [[ON], [under('main', ['job']), under('cloud-provider-extraction-migration', ALL.slice(1))]],
])('shares out the controllers under %j', (args, leases) => {
  expect(assign(args)).toEqual(leases);
});

it.each([
  ['{name: Job, component: CCM}', [under('main', ALL.slice(1)), under('shared', ['job'])]],
  ['{name: job, component: "*"}', [under('main', ALL.slice(1)), under('shared', ['job'])]],
  ['{name: job, component: kcm}', [under('main', ALL.slice(1))]],
  ['{name: unknown, component: ccm}', [under('main', ALL)]],
])('follows a file with the entry %s', (entry, leases) => {
  expect(assign(withFile({ controllerLeaders: `[${entry}]` }))).toEqual(leases);
});

it('logs a controller that it leaves to another manager', () => {
  const lines: string[] = [];
  assign(withFile({ controllerLeaders: '[{name: job, component: kcm}]' }), (line) =>
    lines.push(line),
  );
  expect(lines).toEqual([expect.stringContaining('"Skipping controller" controller="job"')]);
});

it.each<[Record<string, string>, string]>([
  [{ kind: 'Other' }, '1: kind must be'],
  [{ leaderName: 'Shared' }, '2: leaderName must be'],
  [{ leaderName: 'a b' }, '2: leaderName must be'],
  [{ leaderName: '[a]' }, '2: leaderName must be'],
  [{ resourceLock: 'endpoints' }, '3: resourceLock must be leases'],
  [{}, '1: controllerLeaders must be'],
  [{ controllerLeaders: '[]' }, '3: controllerLeaders must be'],
  [{ controllerLeaders: '[job]' }, '3: controllerLeaders must be'],
  [{ controllerLeaders: '[{name: job}]' }, '3: controllerLeaders must be'],
  [
    { controllerLeaders: '[{name: a, component: b}, {component: b}]' },
    '3: controllerLeaders must be',
  ],
])('refuses a file with %j', (fields, message) => {
  expect(() => assign(withFile(fields))).toThrow(UsageError);
  expect(() => assign(withFile(fields))).toThrow(`file:${message}`);
});

it('refuses an empty file', () => {
  const path = scratchFile('');
  expect(() => assign([ON, `--leader-migration-config=${path}`])).toThrow(
    `--leader-migration-config: ${path}:1: kind must be`,
  );
});
