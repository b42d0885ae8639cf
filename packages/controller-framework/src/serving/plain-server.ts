import type { Watchdog } from '../manager/watchdog.js';
import { accept } from './accept.js';
import { probe, route, type Sources } from './routes.js';

const LIVENESS = ['/healthz', '/livez'];
const OPEN_TO_ALL = [...LIVENESS, '/readyz', '/metrics'];
/** Not all of 127.0.0.0/8, since a mesh's proxy hands on outside requests from there. */
const LOOPBACK = ['127.0.0.1', '::1', '::ffff:127.0.0.1'];

/** Serves an operator's probes and metrics to all, and its other pages to `kubectl port-forward`. */
export async function servePlainly(
  surroundings: Omit<Sources, 'hiddenMetrics'> & { readonly watchdog: Watchdog },
  { port, address }: { readonly port: number; readonly address: string },
): Promise<void> {
  if (port === 0) return;
  const data = { port, address, hasNamedCertificates: false, probes: LIVENESS };
  await accept(surroundings, 'health-port', data, {
    async visit(visit, url) {
      if (url.pathname === '/readyz/webhooks') {
        const { readiness } = surroundings.current().health;
        return probe(new Map([['webhooks', readiness.get('webhooks')]]), url);
      }
      return OPEN_TO_ALL.includes(url.pathname) || LOOPBACK.includes(visit.remoteAddress ?? '')
        ? route({ ...visit, url }, { ...surroundings, hiddenMetrics: [] })
        : { status: 403, body: 'this page answers only on loopback; use kubectl port-forward\n' };
    },
  }).listening;
  surroundings.metrics.includeProcess();
  surroundings.log.info('Serving HTTP', { address: address || undefined, port });
}
