// Small parts of what a wait says.
import type { Kind, KubeObject, Wait } from '@outtree/controller-framework';
import { type ObjectReference, ResourceQuota } from '@outtree/controller-framework/kinds';

const NAMED = 5;

export function timeOf(text: string | undefined): number | undefined {
  return text ? Date.parse(text) : undefined;
}

export function refer(
  { apiVersion, kind }: Kind,
  name: string,
  namespace?: string,
): ObjectReference {
  return { apiVersion, kind, namespace, name };
}

/** Such as `1 pod` or `2 pods`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function listed(names: readonly string[]): string {
  const more = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
  return names.slice(0, NAMED).join(', ') + more;
}

export function namesOf(objects: readonly KubeObject[]): string {
  return listed(objects.map(({ metadata }) => metadata.name));
}

/** For a child that could not be created. `message` quotes the API server's refusal. */
export function refusalWait(
  { metadata }: KubeObject,
  message: string,
  reason = 'FailedCreate',
): Wait {
  const [, quota] =
    /(?:exceeded|failed|status unknown for) quota: ([a-z0-9.-]+)/.exec(message) ?? [];
  if (quota)
    return {
      reason,
      message,
      objects: [refer(ResourceQuota, quota, metadata.namespace)],
      remedy: `Raise the quota ${quota}, free some of it, or make the template fit it`,
      risk: 'A higher quota lets this namespace take more of the cluster',
    };
  if (/failed calling webhook/.test(message))
    return {
      reason,
      message,
      remedy: 'Repair that webhook, or set its failurePolicy to Ignore',
      risk: 'While it is ignored, objects are admitted without its checks and changes',
    };
  if (!/forbidden|denied|is invalid/.test(message)) return { reason, message };
  return {
    reason,
    message,
    remedy: 'Change the template so that it is admitted, or change the rule that refuses it',
    risk: 'A looser rule also admits whatever else it was meant to keep out',
  };
}
