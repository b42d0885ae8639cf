import { type ProviderDefinition, ProviderRegistry } from '@outtree/cloud-provider-api';
import { defineProgram, flag, type Program, UsageError } from '@outtree/controller-framework';
import { kubernetesGates, readTextFile } from '@outtree/controller-framework/component';
import { Node } from '@outtree/controller-framework/kinds';
import { classDefaults } from './class-defaults.js';
import { type Cloud, type CloudController, readOnlyCall } from './cloud.js';
import { commands } from './commands/index.js';
import { migrateCommands } from './commands/migrate/index.js';
import { controllers } from './controllers/index.js';
import { guarded } from './essentials/guarded-provider.js';
import { explainers } from './explainers/index.js';
import { ignoredFlags } from './ignored-flags.js';
import { providerFlagValues, withProviderFlags } from './provider-flags.js';

export interface CloudManagerOptions {
  /** The name of the binary. */
  readonly name: string;
  readonly version: string;
  /** The values that `--cloud-provider` can take. */
  readonly providers: readonly ProviderDefinition<CloudController>[];
  /** Whether to offer the commands that migrate EBS volumes. By default, if a provider is `aws`. */
  readonly ebsCommands?: boolean;
}

/** A cloud controller manager for these providers, to run with the framework's `main`. */
export function cloudControllerManager({
  name,
  version,
  providers,
  ebsCommands = providers.some((provider) => provider.name === 'aws'),
}: CloudManagerOptions): Program<Cloud> {
  const registry = new ProviderRegistry(providers);
  const choices = registry.names.join(', ');
  const flags = {
    'cloud-provider': flag.custom(
      'name',
      '',
      `The cloud, which must be given: ${choices}.`,
      (text) => text && registry.get(text).name,
    ),
    'cloud-config': flag.string('', "The provider's configuration file."),
    'cluster-name': flag.string(
      'kubernetes',
      'A name for the cluster, from which a provider may derive the names of resources.',
    ),
  };
  return defineProgram<typeof flags, Cloud>({
    name,
    version,
    summary: "Runs Kubernetes' cloud controllers: for Nodes, routes and load balancers.",
    component: 'cloud-controller-manager',
    securePort: 10258,
    controllers,
    commands: ebsCommands ? [...commands, ...migrateCommands] : commands,
    explainers,
    gates: kubernetesGates,
    flags: withProviderFlags({ ...flags, ...ignoredFlags }, providers),
    impliedFlags: classDefaults,
    async prepare({ flags: values, log, clock, metrics, signal, connect, addController, onExit }) {
      const {
        'cloud-provider': providerName,
        'cloud-config': path,
        'cluster-name': clusterName,
      } = values;
      if (!providerName)
        throw new UsageError(`--cloud-provider is needed; this program has: ${choices}`);
      const config = path ? { path, text: readTextFile('cloud-config', path) } : undefined;
      const ownFlags = providerFlagValues(providerName, providers, values);
      const call = readOnlyCall(signal, log);
      const listNodes = connect && (async (): Promise<Node[]> => (await connect()).list(Node));
      const provider = await registry
        .get(providerName)
        .create({ config, clusterName, flags: ownFlags, listNodes, log, clock, metrics }, call);
      onExit(() => provider.close?.());
      await provider.initialize?.({ startController: addController }, call);
      return {
        name: providerName,
        provider: guarded(provider, { log, clock, addController, onExit }),
      };
    },
  });
}
