import { expect, it } from 'vitest';
import { Metrics } from './metrics.js';

it('ends the gauges and collectors of a view with its signal, and keeps its counters', async () => {
  const [metrics, ended] = [new Metrics(), new AbortController()];
  const view = metrics.until(ended.signal);
  const gauge = view.gauge({ name: 'depth', help: 'h', labelNames: ['name'] });
  view.beforeScrape(() => gauge.set({ name: 'old' }, 3));
  view.counter({ name: 'adds_total', help: 'h' }).inc();
  metrics.gauge({ name: 'own', help: 'h' }).set(5);
  const samples = async () => (await metrics.render()).match(/^\w.*/gm);
  expect(await samples()).toEqual(['depth{name="old"} 3', 'adds_total 1', 'own 5']);
  ended.abort();
  expect(await samples()).toEqual(['adds_total 1', 'own 5']);
});
