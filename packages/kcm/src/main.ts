import { main } from '@outtree/controller-framework';
import { kcm } from './program.js';

await main(kcm);
