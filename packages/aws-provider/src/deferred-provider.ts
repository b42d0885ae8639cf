import type { Call, CloudProvider } from '@outtree/cloud-provider-api';
import { isFargate } from './instances/fargate.js';
import { isServed, nodeLabelKeys } from './load-balancers/model/model.js';
import { IP_FAMILIES } from './routes/routes.js';

export type Capabilities = Required<Omit<CloudProvider, 'initialize' | 'close'>>;

/** With each optional member, so that a new one cannot be left out. */
type Whole = { [Name in keyof Capabilities]: Required<Capabilities[Name]> };

type Method = (...args: unknown[]) => Promise<unknown>;

/** Capabilities that cannot be built yet. Each call tries again, and fails as that does. */
export function deferred(build: (signal: AbortSignal) => Promise<Capabilities>): Whole {
  function forward<Name extends keyof Capabilities, Key extends keyof Capabilities[Name]>(
    name: Name,
    ...keys: Key[]
  ): Required<Pick<Capabilities[Name], Key>> {
    const method =
      (key: Key): Method =>
      async (...args) => {
        const capability = (await build((args.at(-1) as Call).signal))[name];
        return (capability[key] as Method).apply(capability, args);
      };
    return Object.fromEntries(keys.map((key) => [key, method(key)])) as never;
  }

  return {
    instances: { endsWithoutRecord: isFargate, ...forward('instances', 'metadata', 'state') },
    zones: forward('zones', 'placement'),
    instanceTags: forward('instanceTags', 'add', 'remove'),
    routes: { ipFamilies: IP_FAMILIES, ...forward('routes', 'list', 'create', 'delete') },
    volumes: forward(
      'volumes',
      'create',
      'describe',
      'attach',
      'detach',
      'resize',
      'delete',
      'labels',
    ),
    loadBalancers: {
      statesDoubts: true,
      serves: isServed,
      nodeLabelsOf: nodeLabelKeys,
      ...forward('loadBalancers', 'get', 'ensure', 'updateBackends', 'delete'),
    },
    diagnostics: forward('diagnostics', 'diagnose', 'checkEssentials', 'describeHealth'),
    orphans: forward('orphans', 'isOtherCluster', 'list', 'delete'),
  };
}
