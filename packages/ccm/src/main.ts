import { setFlagsFromString } from 'node:v8';
import { awsProvider } from '@outtree/aws-provider';
import { main } from '@outtree/controller-framework';
import manifest from '../package.json' with { type: 'json' };
import { cloudControllerManager } from './program.js';

// The SDK is pinned and bundled, so its notice about later versions says nothing to an operator.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

// The work comes in short bursts, which end before optimised code has repaid its compilation.
// So a function must run nine times as long as by default, and V8's option for that was renamed.
setFlagsFromString(
  process.versions.node.startsWith('20.')
    ? '--interrupt-budget=600000'
    : '--invocation-count-for-turbofan=27000',
);

await main(
  cloudControllerManager({ name: 'ccm', version: manifest.version, providers: [awsProvider] }),
  { sparesMemory: true },
);
