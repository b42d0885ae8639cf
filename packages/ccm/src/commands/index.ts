import { type Command, explainCommand } from '@outtree/controller-framework';
import type { Cloud } from '../cloud.js';
import { doctor } from './doctor.js';
import { orphans } from './orphans.js';
import { plan } from './plan.js';

export const commands: readonly Command<Cloud>[] = [plan, explainCommand, doctor, orphans];
