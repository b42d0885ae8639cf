import { expect, it } from 'vitest';
import { proxyFor } from './proxy.js';

it.each([
  ['https://api', {}, undefined],
  ['https://api', { HTTP_PROXY: 'plain' }, undefined],
  ['http://api', { HTTP_PROXY: 'plain', NO_PROXY: 'api:80' }, undefined],
  ['http://api', { HTTP_PROXY: 'plain:3128', HTTPS_PROXY: 'other' }, 'http://plain:3128'],
  ['https://api', { HTTPS_PROXY: 'https://upper', https_proxy: 'lower' }, 'https://upper'],
  ['https://api', { HTTPS_PROXY: '', https_proxy: 'lower' }, 'http://lower'],
])('reaches %s under %j through %s', (url, env, proxy) => {
  expect(proxyFor(new URL(url), env)).toBe(proxy);
});

it.each([
  ['localhost', '', true],
  ['127.1.2.3', '', true],
  ['[::1]', '', true],
  ['api.example', '*', true],
  ['api.example', 'other, API.example ', true],
  ['api.example', 'example', true],
  ['api.example', '.example', true],
  ['api.example', '*.example', true],
  ['api.example', '.api.example', false],
  ['api.example', 'ample', false],
  ['api.example:6443', 'api.example', true],
  ['api.example:6443', 'api.example:6443', true],
  ['api.example:6443', 'api.example:443', false],
  ['api.example:6443', '.example:6443', true],
  ['api.example:443', 'api.example:443', true],
  ['10.0.0.1', '10.0.0.1:443', true],
  ['10.0.0.1', '10.0.0.1:4430', false],
  ['[fd00::443]', 'fd00::443', true],
  ['10.0.0.1', '10.0.0.1', true],
  ['10.0.0.1', '10.0.0.0/8', true],
  ['10.0.0.1', '10.1.0.0/16', false],
  ['10.0.0.1', '0.1', false],
  ['[fd00::1]', 'fd00::/8', true],
  ['[fd00::1]:6443', '[fd00::1]:6443', true],
])('goes straight to %s under NO_PROXY=%s: %s', (host, NO_PROXY, direct) => {
  const proxy = proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: 'http://proxy', NO_PROXY });
  expect(proxy).toBe(direct ? undefined : 'http://proxy');
});
