import { expect, test } from 'vitest';
import { Metrics } from '../support/metrics.js';
import { reportFailingKeys } from './failure-metrics.js';

test('counts the keys that keep failing, until they pass', async () => {
  const metrics = new Metrics();
  const manager = {
    controllers: [{ name: 'a' }, { name: 'b' }],
    failures: [2, 3, 9].map((failures) => ({
      controller: 'a',
      queue: '',
      key: '',
      error: '',
      failures,
    })),
  };
  reportFailingKeys(manager, metrics);
  const samples = async () => (await metrics.render([])).match(/(?<=^controller_failing_keys).*/gm);
  expect(await samples()).toEqual(['{controller="a"} 2', '{controller="b"} 0']);
  manager.failures = [];
  expect(await samples()).toEqual(['{controller="a"} 0', '{controller="b"} 0']);
});
