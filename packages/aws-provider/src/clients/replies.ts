/** Enough for the declaration and the root element with its namespaces. */
const EDGE_BYTES = 1024;

export const MALFORMED_REPLY = 'MalformedReply';

/** It never quotes the reply, which may hold a key. */
export function malformedReply(fault: string): Error {
  const message = `the reply ${fault}; check the endpoint and any proxy on the way`;
  return Object.assign(new Error(message), { code: MALFORMED_REPLY });
}

export function isRead(operation: string): boolean {
  return operation.startsWith('Describe');
}

/** The SDK takes any XML document, and an empty body, for a success with nothing in it. */
export function envelopeFault(operation: string, body: Buffer): string | undefined {
  if (body.length === 0) return 'is empty';
  const root = `${operation}Response`;
  const head = body.subarray(0, EDGE_BYTES).toString();
  const [, name, rest = ''] = /^\s*(?:<\?xml[^>]*>\s*)?<(\w+)([^>]*)>/.exec(head) ?? [];
  if (name !== root) return `is not a ${root}`;
  const tail = body.subarray(-EDGE_BYTES).toString().trimEnd();
  return rest.endsWith('/') || tail.endsWith(`</${root}>`) ? undefined : 'is cut short';
}

/** AWS sends the element of an empty list too, so the answer to a read is never bare. */
export function contentFault(operation: string, output: object): string | undefined {
  const isBare = Object.keys(output).every((field) => field === '$metadata');
  return isRead(operation) && isBare ? 'has no result' : undefined;
}
