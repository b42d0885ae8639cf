import { ClusterRole } from '@outtree/controller-framework/kinds';
import { certificateScenarios, REQUESTERS, SIGNING_CAS } from '../fixtures/certificates.js';
import { saveCa } from '../fixtures/pki.js';
import { tokenScenarios } from '../fixtures/tokens.js';
import type { Scenario, Suite } from '../suite.js';

const aggregation: Scenario = {
  name: 'aggregated roles follow the roles that they select',
  compare: [ClusterRole],
  async run(world) {
    const add = (
      name: string,
      tier: string,
      resources: string[],
      selected?: string[],
    ): Promise<unknown> =>
      world.client.create(ClusterRole, {
        metadata: { name, labels: { tier } },
        rules: resources.map((resource) => ({
          apiGroups: [''],
          resources: [resource],
          verbs: ['get'],
        })),
        aggregationRule: selected && {
          clusterRoleSelectors: selected.map((each) => ({ matchLabels: { tier: each } })),
        },
      });
    const untilTopHas = (resources: string): Promise<boolean> =>
      world.until(`top to have ${resources}`, async () => {
        const rules = (await world.get(ClusterRole, 'top'))?.rules ?? [];
        return rules.flatMap((rule) => rule.resources).join() === resources;
      });
    await add('unmatched', 'none', ['by-hand'], ['nothing']);
    await add('top', 'top', [], ['middle', 'top']);
    await add('middle', 'middle', ['replaced'], ['second', 'first']);
    await add('b', 'first', ['pods', 'nodes']);
    await add('a', 'first', ['secrets', 'pods']);
    await add('c', 'second', ['nodes', 'events']);
    await untilTopHas('nodes,events,secrets,pods');
    await world.checkpoint('aggregated');
    await world.patch(ClusterRole, 'c', { metadata: { labels: { tier: 'none' } } });
    await untilTopHas('secrets,pods,nodes');
    await world.checkpoint('relabelled');
    await world.kubectl('delete', 'clusterrole', 'a', 'b', '--wait=false');
    await untilTopHas('');
  },
};

export const suite: Suite = {
  manager: 'kcm',
  controllers: [
    'bootstrapsigner',
    'clusterrole-aggregation',
    'csrapproving',
    'csrcleaner',
    'csrsigning',
    'legacy-service-account-token-cleaner',
    'serviceaccount-token',
    'tokencleaner',
  ],
  cluster: { users: REQUESTERS },
  flags: ({ cluster }) => [
    `--service-account-private-key-file=${cluster.serviceAccountKeyFile}`,
    '--legacy-service-account-token-clean-up-period=1ms',
    ...Object.entries(SIGNING_CAS).flatMap(([signer, ca]) =>
      Object.entries(saveCa(cluster.folder, signer, ca)).map(
        ([part, path]) => `--cluster-signing-${signer}-${part}-file=${path}`,
      ),
    ),
  ],
  serial: true,
  needsUpstream: 'each run has new keys, and labels tokens with its date',
  scenarios: [...tokenScenarios, ...certificateScenarios, aggregation],
};
