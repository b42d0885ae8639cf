import { describe, expect, it } from 'vitest';
import { Cidr } from './cidr.js';

describe('a CIDR', () => {
  it.each([
    ['10.1.2.3/16', '10.1.0.0/16'],
    ['FD00:0:0:1::9/64', 'fd00:0:0:1::/64'],
  ])('reads %s', (text, canonical) => {
    expect(Cidr.parse(text).toString()).toBe(canonical);
  });

  it.each(['10.1/16', '010.0.0.0/8', '10.0.0.0/33', '10.0.0.0', 'fe80::%1/64'])(
    'refuses %s',
    (text) => {
      expect(() => Cidr.parse(text)).toThrow('is not a CIDR');
    },
  );

  it('never overlaps one of the other family', () => {
    expect(Cidr.parse('::/0').overlaps(Cidr.parse('0.0.0.0/0'))).toBe(false);
  });
});
