import { expect, test, vi } from 'vitest';
import { createCall } from './index.js';

const change = { action: 'delete', resource: 'volume', name: 'vol-1' } as const;
const { signal } = new AbortController();

test('performs a change and returns its result', async () => {
  expect(await createCall({ signal }).change(change, () => Promise.resolve(7))).toBe(7);
});

test('only records a change when planning', async () => {
  const [perform, onChange] = [vi.fn(), vi.fn()];
  await createCall({ signal, planning: true, onChange }).change(change, perform);
  expect(onChange).toHaveBeenCalledWith(change);
  expect(perform).not.toHaveBeenCalled();
});

test('performs nothing after an abort, or when the host objects', async () => {
  const perform = vi.fn();
  const onChange = () => {
    throw new Error('not the leader');
  };
  await expect(
    createCall({ signal: AbortSignal.abort() }).change(change, perform),
  ).rejects.toThrow();
  await expect(createCall({ signal, onChange }).change(change, perform)).rejects.toThrow('leader');
  expect(perform).not.toHaveBeenCalled();
});

test('passes on a warning, if anyone listens', () => {
  const [warning, onWarning] = [{ reason: 'Reason', message: 'text' }, vi.fn()];
  createCall({ signal, onWarning }).warn(warning);
  expect(onWarning.mock.calls).toEqual([[warning]]);
  expect(() => createCall({ signal }).warn(warning)).not.toThrow();
});
