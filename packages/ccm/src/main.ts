import { awsProvider } from '@outtree/aws-provider';
import { main } from '@outtree/controller-framework';
import manifest from '../package.json' with { type: 'json' };
import { cloudControllerManager } from './program.js';

// The SDK is pinned and bundled, so its notice about later versions says nothing to an operator.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

await main(
  cloudControllerManager({ name: 'ccm', version: manifest.version, providers: [awsProvider] }),
);
