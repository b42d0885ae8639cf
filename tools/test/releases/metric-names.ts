import { readFileSync } from 'node:fs';

const PAGE = readFileSync(new URL('../../../docs/differences/metrics.md', import.meta.url), 'utf8');

/** What the first column of each table names, where `*` stands for any text. */
function listedUnder(heading: string): RegExp[] {
  const section = PAGE.split(/^## /m).find((each) => each.startsWith(heading)) ?? '';
  const cells = section.match(/^\|[^|]*/gm)?.join() ?? '';
  return [...cells.matchAll(/`([^`]+)`/g)].map(
    ([, name = '']) => new RegExp(`^${name.replace(/[{}]/g, '\\$&').replaceAll('*', '.*')}($|{)`),
  );
}

const METRICS = listedUnder('Metrics that are not served');
const QUEUES = listedUnder('Queues that do not exist');

export function isDocumentedAsMissing(name: string): boolean {
  const queue = /^queue (.*)/.exec(name)?.[1];
  return (queue ? QUEUES : METRICS).some((pattern) => pattern.test(queue ?? name));
}

/** Each metric as `name`, each of its labels as `name{label}`, and each queue as `queue name`. */
export function namesIn(metrics = ''): Set<string> {
  const names = new Set<string>();
  let family = '';
  for (const line of metrics.split('\n')) {
    if (line.startsWith('# TYPE')) names.add((family = line.split(' ')[2] ?? ''));
    if (line.startsWith('#')) continue;
    for (const [, label, value] of line.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)) {
      names.add(`${family}{${label}}`);
      if (family === 'workqueue_depth') names.add(`queue ${value}`);
    }
  }
  return names;
}
