import { awsProvider } from '@outtree/aws-provider';
import { main } from '@outtree/controller-framework';
import manifest from '../package.json' with { type: 'json' };
import { cloudControllerManager } from './program.js';

await main(
  cloudControllerManager({ name: 'ccm', version: manifest.version, providers: [awsProvider] }),
);
