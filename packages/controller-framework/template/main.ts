import { main } from '@outtree/controller-framework';
import { operator } from './operator.js';

await main(operator);
