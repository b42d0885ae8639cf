import { expect, it } from 'vitest';
import { classFlags, finalizerOf, leaseNameOf } from './class.js';

const parse = (text: string) => classFlags['load-balancer-class'].parse([text]);
const LONGEST = `${'a'.repeat(253)}/${'B'.repeat(63)}`;

it.each(['', 'a', 'Internal_1.x-y', 'example.com/internal', '0.a-b.c/d', LONGEST])(
  'takes the class %j',
  (text) => expect(parse(text)).toBe(text),
);

it.each([
  ...['/a', 'a/', 'a/b/c', ' a', 'a b', 'a\n', '-a', 'a_', 'é', 'a'.repeat(64), `a${LONGEST}`],
  ...['Example.com/a', 'a..b/c', 'a_b/c', '-a/b', 'a-/b'],
])('refuses the class %j', (text) => expect(() => parse(text)).toThrow('is not a class'));

// Services and Leases in clusters carry these names, so they can never change.
it.each([
  ['example.com/internal', 'example-com-internal-abe33a93'],
  ['example.com/Internal', 'example-com-internal-52107e72'],
  [LONGEST, `${'a'.repeat(24)}-821bd830`],
])('names the Lease and the finalizer of %s', (className, name) => {
  expect(leaseNameOf(className)).toBe(`cloud-controller-manager-${name}`);
  expect(finalizerOf(className)).toBe(`load-balancer.outtree.io/${name}`);
});

it('names the Lease as the chart does', () => {
  expect(leaseNameOf('services.example.com/Internal_Balancers')).toBe(
    'cloud-controller-manager-services-example-com-int-4733e739',
  );
});
