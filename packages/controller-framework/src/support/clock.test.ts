import { expect, it, onTestFinished, vi } from 'vitest';
import { systemClock } from './clock.js';

it('waits longer than setTimeout can', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const yearMs = 365 * 86_400_000;
  const callback = vi.fn();
  systemClock.after(yearMs, callback);
  vi.advanceTimersByTime(yearMs - 1);
  expect(callback).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(callback).toHaveBeenCalledOnce();
});
