import type { Settings } from '../flags/settings.js';
import type { Shadow } from '../shadow/shadow.js';
import type { Clock } from '../support/clock.js';
import type { Logger } from '../support/logger.js';
import type { Metrics } from '../support/metrics.js';
import { stringifyJson } from '../values/stringify.js';
import { configurationType, flagz, type Self, statusz } from './component-pages.js';
import type { Checks, Health } from './health.js';
import { reconcilesPage, type Work } from './reconciles-page.js';

interface Request {
  readonly url: URL;
  readonly method: string;
  readonly body: string;
  readonly headers?: { readonly accept?: readonly string[] };
}

export interface Reply {
  readonly status: number;
  readonly body: string;
  readonly contentType?: string;
}

export interface Sources {
  /** These are replaced when the release changes. */
  readonly current: () => Work & {
    readonly health: Pick<Health, 'liveness' | 'readiness'>;
    /** Only for one of Kubernetes' own components. */
    readonly self?: Self;
  };
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly hiddenMetrics: readonly string[];
  readonly settings: Settings;
  readonly component: string;
  readonly shadow?: Shadow;
}

const NOT_FOUND = { status: 404, body: 'not found' };

export async function route(
  { url, method, body, headers }: Request,
  { current, clock, log, metrics, hiddenMetrics, settings, component, shadow }: Sources,
): Promise<Reply> {
  const { health, self, ...work } = current();
  const accept = headers?.accept?.join() ?? '';
  switch (url.pathname) {
    case '/healthz':
    case '/livez':
      return probe(health.liveness, url);
    case '/readyz':
      return probe(health.readiness, url);
    case '/metrics':
      return {
        status: 200,
        body: await metrics.render(hiddenMetrics),
        contentType: metrics.contentType,
      };
    case '/configz':
      return json({
        [`${component.replaceAll('-', '')}.config.k8s.io`]: {
          ...(self && configurationType(component)),
          ...settings.asTyped(),
        },
      });
    case '/flagz':
      return self ? { status: 200, ...flagz(self, settings.asTyped(), accept) } : NOT_FOUND;
    case '/statusz':
      return self ? { status: 200, ...statusz(self, clock.now(), accept) } : NOT_FOUND;
    case '/debug/reconciles':
      return json(reconcilesPage(work));
    case '/debug/shadow':
      return shadow ? json(shadow.report) : { status: 404, body: 'this is no shadow\n' };
    case '/debug/flags/v':
      return method === 'PUT' ? setLevel(body, log) : { status: 406, body: 'use PUT\n' };
    default:
      return NOT_FOUND;
  }
}

function setLevel(body: string, log: Logger): Reply {
  if (!/^\d{1,9}$/.test(body.trim()))
    return { status: 400, body: 'the body must be a level, such as 2\n' };
  const level = Number(body);
  log.setVerbosity(level);
  log.info('Changed the log level', { level });
  return { status: 200, body: `successfully set klog.logging.verbosity to ${level}\n` };
}

function json(value: unknown): Reply {
  return {
    status: 200,
    body: stringifyJson(value, 2),
    contentType: 'application/json',
  };
}

/** Names each failing part. The path is open to all, so the causes stay in the log. */
export function probe(problems: Checks, { pathname, searchParams }: URL): Reply {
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
