import { expect, it, onTestFinished, vi } from 'vitest';
import { backoffDelay, jitter } from './backoff.js';

it.each([
  [1, 5],
  [2, 10],
  [8, 640],
  [9, 1000],
  [5000, 1000],
])('waits after %i failures for %i ms', (failures, ms) => {
  expect(backoffDelay({ initialMs: 5, maxMs: 1000 }, failures)).toBe(ms);
});

it.each([
  [0, 1000],
  [0.5, 1250],
])('lengthens a second by up to half: at a draw of %d, to %i ms', (draw, ms) => {
  const random = vi.spyOn(Math, 'random').mockReturnValue(draw);
  onTestFinished(() => random.mockRestore());
  expect(jitter(1000, 0.5)).toBe(ms);
});
