import type { Agent, ClientRequest } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import type { Socket } from 'node:net';
import { connect, type ConnectionOptions, type SecureContext } from 'node:tls';
import { CloudConfigError } from '@outtree/cloud-provider-api';
import { HttpsProxyAgent } from 'https-proxy-agent';

type Destination = Parameters<HttpsProxyAgent<string>['connect']>[1];

/** The SDK's own limit for a host. */
const MAX_SOCKETS = 50;

/** Go's SDK follows HTTPS_PROXY and NO_PROXY, and clusters rely on that. The JavaScript one does not. */
export function agentFor(env: NodeJS.ProcessEnv, secureContext: SecureContext): Agent {
  const proxy = proxyUrl(env);
  if (!proxy) return new HttpsAgent({ keepAlive: true, maxSockets: MAX_SOCKETS, secureContext });

  class Router extends HttpsProxyAgent<string> {
    override connect(request: ClientRequest, destination: Destination): Promise<Socket> {
      // The library keeps the agent's own options for its connection to the proxy.
      const options = { ...destination, secureContext };
      return isExempt(destination.host ?? '', env)
        ? Promise.resolve(connect(options as ConnectionOptions))
        : super.connect(request, options);
    }
  }
  return new Router(proxy, { keepAlive: true, secureContext });
}

export function proxyUrl(env: NodeJS.ProcessEnv): URL | undefined {
  const proxy = setting(env, 'HTTPS_PROXY');
  if (!proxy) return undefined;
  const url = proxy.includes('://') ? proxy : `http://${proxy}`;
  // The value may hold a password, so it is not shown.
  if (!URL.canParse(url))
    throw new CloudConfigError('HTTPS_PROXY is not a URL; correct or unset it');
  return new URL(url);
}

export function isExempt(host: string, env: NodeJS.ProcessEnv): boolean {
  return (setting(env, 'NO_PROXY') ?? '')
    .toLowerCase()
    .split(',')
    .map((entry) => entry.trim().replace(/^\*?\.|:\d+$/g, ''))
    .some((domain) => domain === '*' || host === domain || host.endsWith(`.${domain}`));
}

function setting(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return [env[name], env[name.toLowerCase()]].find(Boolean);
}
