import { Cidr } from '../values/cidr.js';

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

/** The proxy that the environment sets for this URL. As in Go, `NO_PROXY` may hold CIDRs. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const read = (name: string): string | undefined =>
    [env[name], env[name.toLowerCase()]].find(Boolean);
  const proxy = read(url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const exceptions = read('NO_PROXY')?.toLowerCase().split(',') ?? [];
  if (!proxy || isLoopback(url) || exceptions.some((exception) => covers(exception.trim(), url)))
    return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

export function isLoopback(url: URL): boolean {
  return LOOPBACK.some((range) => covers(range, url));
}

/** The URL's host name, without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

function covers(exception: string, url: URL): boolean {
  const host = hostOf(url);
  // A URL leaves out its scheme's default port, even where that was typed.
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const name = exception.replace(new RegExp(`:${port}$`), '');
  if (exception === '*' || exception === host || name === url.hostname) return true;
  const address = Cidr.ofAddress(host);
  if (!address) return host.endsWith(name.replace(/^(\*?\.)?/, '.'));
  try {
    return Cidr.parse(exception).contains(address);
  } catch {
    return false;
  }
}
