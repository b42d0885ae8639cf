import { expect, test } from 'vitest';
import { proxyAgent } from './proxy.js';

test.each([
  ['', true],
  ['10.0.0.0/8, naws.com', true],
  ['localhost, .amazonaws.com', false],
  ['AmazonAWS.com:443', false],
  ['*.amazonaws.com', false],
  ['ec2.us-east-1.amazonaws.com', false],
  ['*', false],
])('with NO_PROXY=%s, the proxy is used: %s', (no_proxy, used) => {
  const agent = proxyAgent('ec2.us-east-1.amazonaws.com', {
    https_proxy: 'proxy.test:3128',
    no_proxy,
  });
  expect(agent?.proxy.href).toBe(used ? 'http://proxy.test:3128/' : undefined);
});

test.each([
  [{}, undefined],
  [{ HTTPS_PROXY: 'https://upper.test', https_proxy: 'lower.test' }, 'https://upper.test/'],
  [{ HTTPS_PROXY: '', https_proxy: 'lower.test' }, 'http://lower.test/'],
])('with %j, the proxy is %s', (env, href) => {
  expect(proxyAgent('host', env)?.proxy.href).toBe(href);
});

test('a bad proxy URL is refused without showing it', () => {
  expect(() => proxyAgent('host', { HTTPS_PROXY: 'http://user:secret@[' })).toThrow(
    /^HTTPS_PROXY is not a URL; [a-z ]+$/,
  );
});
