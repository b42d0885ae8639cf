import { readFile } from 'node:fs/promises';

/** One request, as the API server logged it. */
export interface AuditEntry {
  readonly user: string;
  readonly userAgent: string;
  /** As RBAC names it: `get`, `list`, `watch`, `create`, `update`, `patch` or `delete`. */
  readonly verb: string;
  readonly resource?: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly uri: string;
  readonly code: number;
  /** What authorization said: `allow` or `forbid`. Admission can answer 403 too. */
  readonly decision?: string;
}

interface RawEntry {
  readonly verb: string;
  readonly userAgent?: string;
  readonly user: { readonly username: string };
  readonly requestURI: string;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly objectRef?: Pick<AuditEntry, 'resource' | 'subresource' | 'namespace' | 'name'>;
  readonly responseStatus?: { readonly code: number };
}

export async function readAuditLog(path: string): Promise<AuditEntry[]> {
  // The last line may be half written.
  const lines = (await readFile(path, 'utf8')).split('\n').slice(0, -1);
  return lines.map((line) => {
    const {
      user,
      userAgent = '',
      verb,
      requestURI: uri,
      objectRef = {},
      responseStatus,
      annotations,
    } = JSON.parse(line) as RawEntry;
    const { resource, subresource, namespace, name } = objectRef;
    return {
      user: user.username,
      userAgent,
      verb,
      resource,
      subresource,
      namespace,
      name,
      uri,
      code: responseStatus?.code ?? 0,
      decision: annotations?.['authorization.k8s.io/decision'],
    };
  });
}
