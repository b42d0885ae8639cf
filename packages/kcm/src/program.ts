import { EXTERNAL_PROVIDER } from '@outtree/cloud-provider-api';
import {
  defineProgram,
  explainCommand,
  flag,
  planCommand,
  type Program,
} from '@outtree/controller-framework';
import { componentFlags, kubernetesGates } from '@outtree/controller-framework/component';
import manifest from '../package.json' with { type: 'json' };
import { doctor } from './commands/doctor/command.js';
import { controllers } from './controllers/index.js';
import { explainers } from './explainers/index.js';

function refuseInTreeProvider(name: string): string {
  if (name === '' || name === EXTERNAL_PROVIDER) return name;
  throw new Error(
    `kcm has no cloud provider ${JSON.stringify(name)}; set it to "${EXTERNAL_PROVIDER}", and run ccm for the cloud controllers`,
  );
}

/** The replacement for kube-controller-manager, to run with the framework's `main`. */
export const kcm: Program = defineProgram({
  name: 'kcm',
  version: manifest.version,
  summary:
    "Runs Kubernetes' cloud-agnostic controllers, in place of kube-controller-manager 1.31 to 1.37.",
  component: 'kube-controller-manager',
  securePort: 10257,
  controllers,
  commands: [planCommand, explainCommand, doctor],
  explainers,
  gates: kubernetesGates,
  flags: {
    'cloud-provider': flag.custom(
      'external',
      '',
      'Empty or "external". ccm runs the cloud controllers.',
      refuseInTreeProvider,
    ),
    'cloud-config': flag.ignored(flag.string('', 'Give it to ccm.')),
    'cluster-name': flag.ignored(flag.string('', 'Only ccm names anything after the cluster.')),
    ...componentFlags,
  },
});
