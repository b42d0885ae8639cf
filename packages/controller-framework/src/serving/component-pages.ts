import type { StringMap } from '../values/maps.js';
import { timestamp } from '../values/time.js';

const GROUP = 'config.k8s.io';
const PATHS = ['/configz', '/flagz', '/healthz', '/livez', '/metrics', '/readyz'];

/** What one of Kubernetes' own components says about itself. */
export interface Self {
  readonly component: string;
  readonly version: string;
  /** Such as `1.34`. */
  readonly release: string;
  readonly startedAt: number;
}

export interface Page {
  readonly body: string;
  readonly contentType?: string;
}

export function flagz({ component }: Self, flags: StringMap, accept: string): Page {
  return page('Flagz', component, accept, { flags }, Object.entries(flags).sort());
}

export function statusz(self: Self, now: number, accept: string): Page {
  const status = {
    startTime: timestamp(self.startedAt),
    uptimeSeconds: Math.floor((now - self.startedAt) / 1000),
    goVersion: '',
    binaryVersion: self.version,
    emulationVersion: self.release,
    paths: PATHS,
  };
  return page('Statusz', self.component, accept, status, [
    ['Started', status.startTime],
    ['Up', `${status.uptimeSeconds} s`],
    ['Binary version', self.version],
    ['Emulation version', self.release],
    ['Paths', PATHS.join(' ')],
  ]);
}

/** The type of the document at `/configz`. */
export function configurationType(component: string): { apiVersion: string; kind: string } {
  const name = component.replace(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
  return { apiVersion: `${name.toLowerCase()}.${GROUP}/v1alpha1`, kind: `${name}Configuration` };
}

/** JSON for a caller that asks for the page's kind, and else text for people. */
function page(
  kind: string,
  name: string,
  accept: string,
  fields: object,
  lines: readonly (readonly [string, string])[],
): Page {
  const version = accept
    .split(',')
    .map((type) => type.split(';').map((part) => part.trim()))
    .find((parts) => parts[0] === 'application/json' && parts.includes(`as=${kind}`))
    ?.find((part) => /^v=v1(alpha|beta)1$/.test(part))
    ?.slice('v='.length);
  if (!version) {
    const text = lines.map(([key, value]) => `${key}: ${value}\n`).join('');
    return { body: `${name} ${kind.toLowerCase()}\n\n${text}` };
  }
  const document = { kind, apiVersion: `${GROUP}/${version}`, metadata: { name }, ...fields };
  return { body: JSON.stringify(document), contentType: 'application/json' };
}
