import { FakeClock } from '@outtree/controller-framework/testing';
import { Report } from '../../src/controllers/workloads/autoscaler/report.js';
import { ago, NOW, samplePod } from './samples.js';

/** A ready pod that started so long ago. Its two containers request 100m and 300m of CPU. */
export function worker(name: string, age = 1000) {
  const pod = samplePod(name, { age });
  const containers = Object.entries({ app: '100m', proxy: '300m' }).map(([name, cpu]) => ({
    name,
    resources: { requests: { cpu } },
  }));
  return { ...pod, spec: { containers }, status: { ...pod.status, startTime: ago(age) } };
}

/** `said` lists the conditions as `TYPE=STATUS REASON`, and then the reasons of the warnings. */
export function reportOn(autoscaler: object) {
  const warnings: string[] = [];
  const events = { warning: (_target: unknown, reason: string) => warnings.push(reason) };
  const report = new Report(
    autoscaler as never,
    { events, clock: new FakeClock(NOW) } as never,
    new Map(),
  );
  const said = () => [
    ...(report.status.conditions ?? []).map(
      ({ type, status, reason = '' }) => `${type}=${status} ${reason}`,
    ),
    ...warnings,
  ];
  return { report, said };
}
