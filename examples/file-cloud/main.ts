// A cloud controller manager for the file cloud, with ccm's controllers, flags and commands.
import { cloudControllerManager } from '@outtree/ccm';
import { main } from '@outtree/controller-framework';
import { fileCloud } from './provider.js';

await main(cloudControllerManager({ name: 'file-ccm', version: '1.0.0', providers: [fileCloud] }));
