import { Logger } from '../src/support/logger.js';
import { Metrics } from '../src/support/metrics.js';
import { FakeClock } from '../src/testing/fake-clock.js';

/** A clock that stands still, and a log whose lines are kept as objects. */
export function sampleInstruments(verbosity = 0) {
  const clock = new FakeClock(0);
  const lines: Record<string, unknown>[] = [];
  const write = (line: string) => void lines.push(JSON.parse(line) as Record<string, unknown>);
  const log = new Logger({ program: 'test', format: 'json', verbosity, clock, write });
  return { clock, log, metrics: new Metrics(), lines };
}
