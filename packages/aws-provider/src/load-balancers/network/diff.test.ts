import { expect, test } from 'vitest';
import { diffTargets, matchTargetGroup } from './diff.js';

test('registers targets, 100 to a request, before it deregisters any', () => {
  const ids = Array.from({ length: 151 }, (_, n) => `i-${n}`);
  const current = [
    { Id: 'i-0', Port: 30080 },
    { Id: 'i-1', Port: 22 },
    { Id: 'i-gone', Port: 30080 },
  ];
  const steps = diffTargets({ Port: 30080 }, current, ids);
  expect(steps.map(({ before, after }) => after ?? before)).toEqual([
    ids.slice(1, 101),
    ids.slice(101),
    ['i-1', 'i-gone'],
  ]);
});

test('keeps a suitable target group whatever its name, and else goes by the name', () => {
  const probe = {
    protocol: 'TCP',
    port: '1',
    interval: 30,
    healthyThreshold: 3,
    unhealthyThreshold: 3,
  } as const;
  const wanted = { name: 'new', nodePort: 30080, protocol: 'TCP', probe } as const;
  const old = {
    TargetGroupName: 'k8s-tg-1',
    Port: 30080,
    Protocol: 'TCP',
    HealthCheckProtocol: 'TCP',
    HealthCheckIntervalSeconds: 30,
  } as const;
  const named = { TargetGroupName: 'new' };
  expect(matchTargetGroup(wanted, [old], [named])).toBe(old);
  expect(matchTargetGroup(wanted, [{ ...old, HealthCheckIntervalSeconds: 10 }], [old, named])).toBe(
    named,
  );
});
