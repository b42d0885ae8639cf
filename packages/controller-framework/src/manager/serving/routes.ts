import type { Metrics } from '../../support/metrics.js';
import type { Manager } from '../manager.js';

export interface Reply {
  readonly status: number;
  readonly body: string;
  readonly contentType?: string;
}

export async function route(url: URL, manager: Manager, metrics: Metrics): Promise<Reply> {
  switch (url.pathname) {
    case '/healthz':
    case '/livez':
    case '/readyz':
      return health(manager.problems, url);
    case '/metrics':
      return { status: 200, body: await metrics.render(), contentType: metrics.contentType };
    case '/debug/reconciles':
      return {
        status: 200,
        body: JSON.stringify(manager.failures, undefined, 2),
        contentType: 'application/json',
      };
    default:
      return { status: 404, body: 'not found' };
  }
}

/** Names each failing part. The path is open to all, so the causes stay in the log. */
function health(
  problems: ReadonlyMap<string, string | undefined>,
  { pathname, searchParams }: URL,
): Reply {
  const checks = [...problems].filter(([name]) => !searchParams.getAll('exclude').includes(name));
  const healthy = checks.every(([, problem]) => problem === undefined);
  if (healthy && !searchParams.has('verbose')) return { status: 200, body: 'ok' };
  const lines = checks.map(([name, problem]) =>
    problem === undefined ? `[+]${name} ok` : `[-]${name} failed: it makes no progress`,
  );
  return {
    status: healthy ? 200 : 500,
    body: `${[...lines, `${pathname.slice(1)} check ${healthy ? 'passed' : 'failed'}`].join('\n')}\n`,
  };
}
