import { expect, test } from 'vitest';
import { isExempt, proxyUrl } from './proxy.js';

test.each([
  ['', true],
  ['10.0.0.0/8, naws.com', true],
  ['localhost, .amazonaws.com', false],
  ['AmazonAWS.com:443', false],
  ['*.amazonaws.com', false],
  ['ec2.us-east-1.amazonaws.com', false],
  ['*', false],
])('with NO_PROXY=%s, the proxy is used: %s', (no_proxy, used) => {
  expect(isExempt('ec2.us-east-1.amazonaws.com', { no_proxy })).toBe(!used);
});

test.each([
  [{}, undefined],
  [{ HTTPS_PROXY: 'https://upper.test', https_proxy: 'lower.test' }, 'https://upper.test/'],
  [{ HTTPS_PROXY: '', https_proxy: 'lower.test' }, 'http://lower.test/'],
])('with %j, the proxy is %s', (env, href) => {
  expect(proxyUrl(env)?.href).toBe(href);
});

test('a bad proxy URL is refused without showing it', () => {
  expect(() => proxyUrl({ HTTPS_PROXY: 'http://user:secret@[' })).toThrow(
    /^HTTPS_PROXY is not a URL; [a-z ]+$/,
  );
});
