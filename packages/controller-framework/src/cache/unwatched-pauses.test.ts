import { expect, it } from 'vitest';
import { Pauses } from '../support/pauses.js';
import { FakeClock } from '../testing/fake-clock.js';
import { UnwatchedPauses } from './unwatched-pauses.js';

it.each([
  ['no pause', 'tick check', [false]],
  ['a pause with no watch', 'pause check', [true]],
  ['a pause under an open watch', 'open pause check', [false]],
  ['a watch that ended before the pause', 'open end pause check', [true]],
  ['a watch that opened on waking', 'pause open tick check', [true]],
  [
    'a watch that ended after the check',
    'open pause check tick check end tick check',
    [false, false, false],
  ],
  ['two pauses in a row', 'pause check pause check', [true, false]],
  ['two pauses with news between', 'pause check hear pause check', [true, true]],
])('%s', async (_, steps, expected) => {
  const clock = new FakeClock(0);
  const pauses = new UnwatchedPauses(new Pauses(clock), clock);
  const found: boolean[] = [];
  let end: () => void;
  let watching: Promise<void>;
  for (const step of steps.split(' ')) {
    if (step === 'tick' || step === 'pause') clock.advance(step === 'tick' ? 1000 : 5000);
    if (step === 'open') watching = pauses.during(() => new Promise((done) => (end = done)));
    if (step === 'end') {
      end!();
      await watching!;
    }
    if (step === 'hear') pauses.noteHeard();
    if (step === 'check') found.push(pauses.check());
  }
  expect(found).toEqual(expected);
});
