import { InvalidRequestError } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import { service, type Suffixes } from '../../../test/samples.js';
import { PREFIX, ServiceAnnotations } from './annotations.js';

const of = (suffixes: Suffixes) => new ServiceAnnotations(service(suffixes));

const read = {
  text: (type: string) => of({ type }).text('type'),
  flag: (type: string) => of({ type }).flag('type'),
  integer: (type: string) => of({ type }).integer('type', 2, 10),
  choice: (type: string) => of({ type }).choice('type', ['TCP', 'ssl']),
  list: (type: string) => of({ type }).list('type', { pattern: /^\w$/, example: 'a,b' }),
  pairs: (type: string) => Object.fromEntries(of({ type }).pairs('type')),
};

test.each<[keyof typeof read, string[], unknown]>([
  ['text', [' a '], 'a'],
  ['text', ['', ' '], undefined],
  ['flag', ['1', 't', 'T', 'true', ' True ', 'TRUE'], true],
  ['flag', ['', '0', 'f', 'F', 'false', 'False'], false],
  ['integer', ['2', '+2', ' 02 '], 2],
  ['integer', ['10'], 10],
  ['integer', [''], undefined],
  ['choice', ['tcp', 'TCP'], 'TCP'],
  ['choice', ['SSL'], 'ssl'],
  ['choice', [''], undefined],
  ['list', ['b,a', ' b , a,,b,'], ['b', 'a']],
  ['pairs', [' a = b=c ,d=,e,,=f'], { a: 'b=c', d: '', e: '' }],
])('reads as %s each of %j', (type, texts, value) => {
  for (const text of texts) expect(read[type](text)).toEqual(value);
});

test.each<[keyof typeof read, string[], string]>([
  ['flag', ['yes', '10', '01', 'tf'], 'true or false'],
  ['integer', ['1', '11', '-2', '1e1', '0x2', '2.0'], 'a whole number from 2 to 10'],
  ['choice', ['udp'], 'TCP or ssl'],
  ['list', ['a,bc'], 'a comma-separated list such as a,b'],
])('refuses as %s each of %j', (type, texts, allowed) => {
  for (const text of texts) {
    expect(() => read[type](text)).toThrow(
      new InvalidRequestError(`annotation ${PREFIX}type is "${text}"; it must be ${allowed}`),
    );
  }
});

test("reads the keys under upstream's prefix", () => {
  const annotations = { 'service.beta.kubernetes.io/aws-load-balancer-type': 'nlb' };
  const metadata = { ...service().metadata, annotations };
  expect(new ServiceAnnotations({ metadata }).raw('type')).toBe('nlb');
});

test('quotes only the start of a long value', () => {
  expect(() => read.flag('x'.repeat(1000))).toThrow(/ is "x{200}";/);
});
