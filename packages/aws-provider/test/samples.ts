import { type CloudService, InvalidRequestError } from '@outtree/cloud-provider-api';
import { parseCloudConfig } from '../src/config/cloud-config.js';
import type { Instance } from '../src/instances/instance.js';
import type { Backend } from '../src/load-balancers/backends.js';
import type { Group, Rule } from '../src/load-balancers/groups/rules.js';
import { PREFIX } from '../src/load-balancers/model/annotations.js';
import type { ClassicModel } from '../src/load-balancers/model/classic.js';
import type { ModelContext } from '../src/load-balancers/model/common.js';
import { buildModel, type Model } from '../src/load-balancers/model/model.js';
import type { NetworkModel } from '../src/load-balancers/model/network.js';
import type { Subnet } from '../src/load-balancers/subnets.js';
import type { Step } from '../src/load-balancers/sync.js';
import { ClusterTags, type Tags } from '../src/tags.js';

/** Annotations, without the prefix that they share. */
export type Suffixes = Record<string, string>;
export type Spec = CloudService['spec'];

export const cluster = new ClusterTags('demo');

export function tagsOf(tags: Record<string, string> = {}): Tags {
  return new Map(Object.entries(tags));
}

/** With one port, 80 to 30080. Its load balancer is named `a1`. */
export function service(suffixes: Suffixes = {}, spec: Spec = {}): CloudService {
  const annotations = Object.fromEntries(
    Object.entries(suffixes).map(([key, value]) => [PREFIX + key, value]),
  );
  return {
    metadata: { namespace: 'default', name: 'web-app', uid: '1', annotations },
    spec: { ports: [{ name: 'web', port: 80, nodePort: 30080 }], ...spec },
  };
}

/** With these lines in the cloud config's `[Global]` section. */
export function context(...lines: string[]): ModelContext {
  const config = parseCloudConfig({ path: '', text: ['[Global]', ...lines].join('\n') });
  return { config, cluster, clusterName: 'kubernetes' };
}

/** With its faults in it. */
export function lenient(suffixes?: Suffixes, spec?: Spec, setting = ''): Model {
  return buildModel(service(suffixes, spec), context(setting));
}

function valid(model: Model): Model {
  if (model.faults.length > 0) throw new InvalidRequestError(model.faults.join('; '));
  return model;
}

export function classic(suffixes?: Suffixes, spec?: Spec, setting = ''): ClassicModel {
  return valid(lenient(suffixes, spec, setting)) as ClassicModel;
}

export function network(suffixes?: Suffixes, spec?: Spec, setting = ''): NetworkModel {
  return valid(lenient({ type: 'nlb', ...suffixes }, spec, setting)) as NetworkModel;
}

/** Its zone is the first letter of its ID. */
export function subnet(id: string, traits: Partial<Subnet> = {}): Subnet {
  const usable = {
    hasIpv6: true,
    isPublicOverIpv6: true,
    freeAddresses: 100,
    isPublic: true,
    isFallback: false,
  };
  return { id, zone: id.charAt(0), tags: tagsOf(), ...usable, ...traits };
}

export function group(id: string, rules: readonly Rule[] = [], tags = cluster.owned): Group {
  return { id, name: '', description: '', tags, rules };
}

export function backend(node: string, instance: Partial<Instance>): Backend {
  return { node, instance: instance as Instance };
}

/** Steps as plain data: the change that a plan shows, and the request that makes it. */
export function described(steps: readonly (Step | undefined)[]): Record<string, unknown>[] {
  return steps
    .filter((step) => step !== undefined)
    .map(({ command, ...change }) => ({
      ...change,
      request: command.constructor.name.replace(/Command$/, ''),
      input: (command as { input?: unknown }).input,
    }));
}
