import type { Service } from '@outtree/controller-framework/kinds';

export const PAUSED_ANNOTATION = 'outtree/paused';

export function isPauseKey(key: string): boolean {
  return key.toLowerCase() === PAUSED_ANNOTATION;
}

/**
 * Why the Service's load balancer is left alone, if it is. Whoever writes the annotation wants
 * something stopped, so a value that is not a clear no pauses too.
 */
export function pauseOf({ metadata: { annotations = {} } }: Service): string | undefined {
  const [key, value] =
    Object.entries(annotations).find(
      ([name, text]) => isPauseKey(name) && !/^(false|f|no|n|off|0)$/i.test(text.trim()),
    ) ?? [];
  if (value === undefined) return undefined;
  const reading = /^(true|t|yes|y|on|1)$/i.test(value.trim())
    ? 'true'
    : `${JSON.stringify(value.slice(0, 50))}, which is neither true nor false and is taken as true`;
  return `The load balancer is not changed or deleted, and does not follow the Nodes, while the annotation ${key} is ${reading}`;
}
