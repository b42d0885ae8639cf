import { FakeClock } from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { Guard } from './guard.js';

it('checks against the newest store only, once the controllers are set up again', async () => {
  const [clock, stop] = [new FakeClock(), new AbortController()];
  onTestFinished(() => stop.abort());
  const seen: unknown[] = [];
  const check = (nodes: readonly unknown[]) => {
    seen.push(...nodes);
    return Promise.resolve([]);
  };
  const guard = new Guard(check, { clock, log: {} } as never, stop.signal);
  const storeOf = (node: string) => ({ synced: true, list: () => [node] }) as never;
  void guard.watch(storeOf('old'));
  void guard.watch(storeOf('new'));
  await expect
    .poll(() => {
      clock.advance(3_600_000);
      return seen.length;
    })
    .toBeGreaterThan(3);
  expect(new Set(seen.slice(1))).toEqual(new Set(['new']));
});
