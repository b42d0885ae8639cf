// What is wrong, if anything, with the words that a provider gives its host.

import { inspect } from 'node:util';
import type { CloudChange, CloudWarning } from '../call.js';

export function faultOfChange(change: CloudChange): string | undefined {
  if (change.resource && change.name) return undefined;
  return `a change lacks its resource or its name: ${inspect(change)}`;
}

export function faultOfWarning(warning: CloudWarning): string | undefined {
  if (/^[A-Z][A-Za-z\d]*$/.test(warning.reason) && warning.message) return undefined;
  return `a warning needs a reason in UpperCamelCase, and a message: ${inspect(warning)}`;
}
