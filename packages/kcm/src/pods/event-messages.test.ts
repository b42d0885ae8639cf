import { expect, it } from 'vitest';
import { sample } from '../../test/samples.js';
import { messagesAbout } from './event-messages.js';

const pods = (length: number) => Array.from({ length }, (_, at) => sample(`p${at}`));

it.each([0, 1, 9])('each of %i pods gets a message with just its name', (count) => {
  expect(messagesAbout('Created', pods(count))).toEqual(
    pods(count).map(({ metadata }) => `Created pod: ${metadata.name}`),
  );
});

it.each([
  [10, /^Deleted 10 pods: p0, p1, .*p9$/],
  [20, /^Deleted 20 pods: .*p19$/],
  [21, /^Deleted 21 pods: .*p19 and others$/],
])('a burst of %i pods gets one', (count, message) => {
  expect(messagesAbout('Deleted', pods(count))).toEqual([expect.stringMatching(message)]);
});
