import type { Command } from '@outtree/controller-framework';
import type { Cloud } from '../../cloud.js';
import { check } from './check.js';
import { convert } from './convert.js';
import { translate } from './translate.js';

export const migrateCommands: readonly Command<Cloud>[] = [translate, check, convert];
