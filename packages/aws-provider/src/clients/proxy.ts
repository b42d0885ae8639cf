import { CloudConfigError } from '@outtree/cloud-provider-api';
import { HttpsProxyAgent } from 'https-proxy-agent';

/** Go's SDK follows HTTPS_PROXY and NO_PROXY, and clusters rely on that. The JavaScript one does not. */
export function proxyAgent(
  host: string,
  env: NodeJS.ProcessEnv,
): HttpsProxyAgent<string> | undefined {
  const setting = (name: string): string | undefined =>
    [env[name], env[name.toLowerCase()]].find(Boolean);
  const proxy = setting('HTTPS_PROXY');
  const exempt = (setting('NO_PROXY') ?? '')
    .toLowerCase()
    .split(',')
    .map((entry) => entry.trim().replace(/^\*?\.|:\d+$/g, ''))
    .some((domain) => domain === '*' || host === domain || host.endsWith(`.${domain}`));
  if (!proxy || exempt) return undefined;

  const url = proxy.includes('://') ? proxy : `http://${proxy}`;
  // The value may hold a password, so it is not shown.
  if (!URL.canParse(url))
    throw new CloudConfigError('HTTPS_PROXY is not a URL; correct or unset it');
  return new HttpsProxyAgent(url, { keepAlive: true });
}
