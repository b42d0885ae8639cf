import { describe, expect, it } from 'vitest';
import { formatSelector, matchesSelector, parseSelector } from './selector.js';

describe('a selector', () => {
  const labels = { app: 'web', size: '5' };

  it.each([
    ['', true],
    ['app=web', true],
    ['app != web', false],
    ['app in (db, web),!tier', true],
    ['tier notin (a)', true],
    ['size>4,size<6', true],
    ['constructor', false],
    ['!toString', true],
  ])('%j matches: %s', (text, matches) => {
    expect(matchesSelector(parseSelector(text), labels)).toBe(matches);
    expect(matchesSelector(parseSelector(formatSelector(parseSelector(text))), labels)).toBe(
      matches,
    );
  });

  it.each(['a=b,', 'a in b', '=b', 'a b'])('refuses %j', (text) => {
    expect(() => parseSelector(text)).toThrow('is not a label selector');
  });

  it('refuses to write a value that would add a term', () => {
    expect(() => formatSelector({ matchLabels: { app: 'web,tier=db' } })).toThrow(
      'is not a label key or value',
    );
  });
});
