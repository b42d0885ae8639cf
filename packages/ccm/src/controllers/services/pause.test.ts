import { expect, it } from 'vitest';
import { service } from '../../../test/samples.js';
import { pauseOf } from './pause.js';

const pauseWith = (value: string, key = 'outtree/paused') =>
  pauseOf(service({ annotations: { other: 'true', [key]: value } }));

it.each(['true', 'True', ' TRUE\r\n', 't', 'yes', 'Y', 'on', '1'])('%j pauses', (value) => {
  expect(pauseWith(value)).toMatch(/outtree\/paused is true$/);
});

it.each(['false', 'False', ' false\n', 'f', 'No', 'n', 'off', '0'])('%j does not', (value) => {
  expect(pauseWith(value)).toBeUndefined();
});

it.each(['', 'ture', '"true"', 'not', 'true for Ann', 'by 0', '01'])(
  '%j pauses, and is named',
  (value) => {
    expect(pauseWith(value)).toContain(`${JSON.stringify(value)}, which is neither true nor false`);
  },
);

it('quotes only the start of a long value', () => {
  expect(pauseWith('x'.repeat(100_000))!.length).toBeLessThan(300);
});

it('reads the key in any letter case, and no other key', () => {
  expect(pauseWith('true', 'Outtree/Paused')).toContain('Outtree/Paused');
  expect(pauseWith('true', 'example.com/paused')).toBeUndefined();
  expect(pauseOf(service())).toBeUndefined();
});
