import type { Kind } from '../kinds/kind.js';

const DENIED = /cannot (\w+) resource "([^"/]+)(?:\/([^"]+))?" in API group "([^"]*)"/;

/** What the author must add so that a request is no longer refused, if the refusal was for a right. */
export function remedyFor(refusal: string, kinds: readonly Kind[]): string | undefined {
  const advice = adviceFor(refusal, kinds);
  return advice && `add ${advice} to the rights of the controller, and apply the manifests again`;
}

function adviceFor(refusal: string, kinds: readonly Kind[]): string | undefined {
  if (refusal.includes('cannot set blockOwnerDeletion'))
    return "allow('update', <the owner's kind>, { subresource: 'finalizers' })";
  if (refusal.includes('cannot set an ownerRef')) return "allow('delete', <the child's kind>)";
  if (refusal.includes('attempting to grant RBAC permissions not currently held'))
    return 'all that the role grants';
  const [, verb, plural, subresource, group] = DENIED.exec(refusal) ?? [];
  if (!verb) return undefined;
  const known = kinds.find((kind) => kind.group === group && kind.plural === plural);
  const on = known?.kind ?? `{ group: '${group}', plural: '${plural}' }`;
  return `allow('${verb}', ${on}${subresource ? `, { subresource: '${subresource}' }` : ''})`;
}
