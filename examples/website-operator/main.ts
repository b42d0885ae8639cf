import { defineProgram, main, planCommand } from '@outtree/controller-framework';
import { websiteController } from './controller.js';

await main(
  defineProgram({
    name: 'website-operator',
    version: '1.0.0',
    summary: 'Runs a Deployment for each Website.',
    controllers: [websiteController],
    commands: [planCommand],
  }),
);
