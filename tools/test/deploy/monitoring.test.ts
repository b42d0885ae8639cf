import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { freePort, startProcess } from '@outtree/controller-framework/testing';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { findDeployTool } from '../../src/programs.js';
import { ALERTS, DASHBOARD_QUERIES, inRepository, temporaryFolder } from './tools.js';

type Course = (minute: number) => number | undefined;
const steady = (value?: number) => () => value;
const rising: Course = (minute) => 100 + minute * 60;
const oneBurst: Course = (minute) => (minute < 80 ? 0 : 9);

/** A series, and its value each minute when all is well and when it is not. */
const SIGNALS: [series: string, well: Course, unwell: Course][] = [
  ['up{job="kube-controller-manager"}', steady(1), steady(0)],
  ['up{job="outtree-ccm"}', steady(1), steady()],
  ['leader_election_master_status{job="outtree-ccm",instance="a"}', steady(1), steady(0)],
  ['leader_election_master_status{job="outtree-ccm",instance="b"}', steady(0), steady(0)],
  ['kubernetes_healthcheck{job="outtree-ccm",type="readyz",name="a"}', steady(1), steady(0)],
  ['kubernetes_healthcheck{job="outtree-ccm",type="readyz",name="b"}', steady(1), steady(1)],
  ['cache_failing_seconds{job="outtree-ccm"}', steady(20), rising],
  ['rest_client_requests_total{job="outtree-ccm",code="200"}', rising, rising],
  ['rest_client_requests_total{job="outtree-ccm",code="<error>"}', oneBurst, rising],
  ['cache_lag_seconds{job="outtree-ccm"}', steady(1), rising],
  ['workqueue_depth{job="outtree-ccm"}', (minute) => (minute < 80 ? 0 : 500), steady(500)],
  ['workqueue_retries_total{job="outtree-ccm"}', oneBurst, rising],
  ['controller_failing_keys{job="kube-controller-manager"}', (minute) => minute % 2, steady(1)],
  ['shadow_disagreements{job="outtree-shadow"}', steady(), steady(1)],
  ['controller_held_changes{job="outtree-ccm",reason="Drift"}', steady(), steady(1)],
  ['kubernetes_release_supported{job="outtree-ccm"}', steady(1), steady(0)],
  ['nodejs_eventloop_lag_p99_seconds{job="outtree-ccm"}', steady(0.1), steady(2)],
  ['cloudprovider_aws_api_throttled_requests_total{job="outtree-ccm"}', oneBurst, rising],
  [
    'cloudprovider_aws_api_response_status_total{job="outtree-ccm",status_code="403"}',
    oneBurst,
    rising,
  ],
];
const MINUTES = 90;

/** Real Prometheus with our rules. It scrapes a good period and then a bad one, both in the past. */
async function startPrometheus(startSeconds: number) {
  const samples = Array.from({ length: 2 * MINUTES }, (_, minute) =>
    SIGNALS.flatMap(([series, well, unwell]) => {
      const value = minute < MINUTES ? well(minute) : unwell(minute - MINUTES);
      return value === undefined
        ? []
        : `${series} ${value} ${(startSeconds + minute * 60) * 1000}\n`;
    }).join(''),
  );
  const [targetPort, port, folder] = [await freePort(), await freePort(), temporaryFolder()];
  const target = createServer((_request, response) => response.end(samples.join('')));
  await once(target.listen(targetPort, '127.0.0.1'), 'listening');
  onTestFinished(() => target.close().closeAllConnections());
  const static_configs = [{ targets: [`127.0.0.1:${targetPort}`] }];
  const config = {
    rule_files: [inRepository('deploy/monitoring/alerts.yaml')],
    scrape_configs: [
      { job_name: 'past', scrape_interval: '2s', honor_labels: true, static_configs },
    ],
  };
  writeFileSync(join(folder, 'config.yaml'), stringify(config));
  const prometheus = startProcess(await findDeployTool('prometheus'), [
    `--config.file=${folder}/config.yaml`,
    `--storage.tsdb.path=${folder}/data`,
    '--storage.tsdb.min-block-duration=1d',
    `--web.listen-address=127.0.0.1:${port}`,
  ]);
  onTestFinished(() => prometheus.stop().then(() => undefined));
  await prometheus.waitFor('it is ready', () => prometheus.output().includes('Server is ready'));

  return async <T>(path: string, query: Record<string, string> = {}) => {
    const url = `http://127.0.0.1:${port}/api/v1/${path}?${new URLSearchParams(query).toString()}`;
    const { data, error } = (await (await fetch(url)).json()) as { data: T; error?: string };
    expect(error).toBeUndefined();
    return data;
  };
}

test('each alert links to its own entry in the runbook, and no entry is left over', () => {
  const runbook = readFileSync(inRepository('docs/runbook.md'), 'utf8');
  const entries = [...runbook.matchAll(/^## (Outtree\w+)\n([^]*?)(?=^## |$(?![^]))/gm)];
  expect(entries.map(([, name]) => name)).toEqual(ALERTS.map(({ alert }) => alert));
  for (const [, name, text] of entries) expect(text, name).toContain('```sh');
  for (const { alert, annotations } of ALERTS)
    expect(annotations.runbook_url).toBe(`docs/runbook.md#${alert.toLowerCase()}`);
});

test('Prometheus takes every query, and each alert holds only while its signal is bad', async () => {
  const start = Math.floor(Date.now() / 1000) - 2 * MINUTES * 60;
  const ask = await startPrometheus(start);
  await expect.poll(() => ask('label/job/values')).toContain('outtree-ccm');
  for (const query of DASHBOARD_QUERIES) await ask('query', { query });

  type Rule = { name: string; query: string; duration: number };
  const { groups } = await ask<{ groups: { rules: Rule[] }[] }>('rules');
  async function firingAt(minute: number) {
    const firing = [];
    const end = start + minute * 60;
    for (const { name, query, duration } of groups.flatMap(({ rules }) => rules)) {
      const range = { query, start: String(end - duration), end: String(end), step: '60' };
      const { result } = await ask<{ result: { values: unknown[] }[] }>('query_range', range);
      if (result.some(({ values }) => values.length > duration / 60)) firing.push(name);
    }
    return firing;
  }
  await expect.poll(() => firingAt(2 * MINUTES - 1)).toEqual(ALERTS.map(({ alert }) => alert));
  expect(await firingAt(MINUTES - 1)).toEqual([]);
});
