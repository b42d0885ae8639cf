import { expect, it } from 'vitest';
import { freeSeat, nextDriftCheck } from './drift-schedule.js';

it.each([
  [599, 300, 0, 600],
  [600, 300, 0, 900],
  [600, 300, 4, 900],
  [600, 300, 5, 750],
  [750, 300, 5, 1050],
  [600, 300, 10, 675],
  [600, 300, 15, 825],
  [0, 300, 20, 37],
  [600, 300, 320, 900],
  [600, 0, 5, Infinity],
])('at %i, with the period %i, checks seat %i at %d', (now, periodMs, seat, at) => {
  expect(nextDriftCheck(now, periodMs, seat)).toBe(at);
});

it.each([
  [5, 1, 5, 300_000],
  [6, 2, 5, 150_000],
  [30, 6, 5, 37_500],
  [320, 64, 5, 4687],
  [1000, 64, 20, 4687],
])('checks %i load balancers on %i ticks, at most %i at once and %i ms apart', (count, ...rest) => {
  const times = Array.from({ length: count }, (_, seat) => nextDriftCheck(0, 300_000, seat));
  const ticks = [...new Set(times)].sort((a, b) => a - b);
  expect([
    ticks.length,
    Math.max(...ticks.map((tick) => times.filter((time) => time === tick).length)),
    Math.min(...ticks.map((tick, index) => tick - (ticks[index - 1] ?? 0))),
  ]).toEqual(rest);
});

it.each([
  [[], 0],
  [[1, 0, 2], 3],
  [[3, 0, 1], 2],
])('with the seats %j taken, gives seat %i', (taken, seat) => {
  expect(freeSeat(taken)).toBe(seat);
});
