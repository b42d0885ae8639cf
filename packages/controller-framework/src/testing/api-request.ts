/** A request that reached an `ApiProxy`, whether or not it was passed on. */
export interface ProxiedRequest {
  /** As RBAC names it: `get`, `list`, `watch`, `create`, `update`, `patch` or `delete`. */
  readonly verb: string;
  /** Such as `pods`. It is empty for a path that is no resource's. */
  readonly resource: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly url: URL;
  readonly userAgent: string;
  readonly body: string;
}

const RESOURCE_PATH =
  /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+)(?!\/(?:status|finalize)$))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;
const WRITE_VERBS: Readonly<Record<string, string>> = {
  POST: 'create',
  PUT: 'update',
  PATCH: 'patch',
  DELETE: 'delete',
};

export function describeRequest(
  method: string,
  url: URL,
  userAgent: string,
  body: string,
): ProxiedRequest {
  const [, namespace, resource = '', name, subresource] = RESOURCE_PATH.exec(url.pathname) ?? [];
  const read = url.searchParams.has('watch') ? 'watch' : resource && !name ? 'list' : 'get';
  return {
    verb: WRITE_VERBS[method] ?? read,
    resource,
    subresource,
    namespace,
    name,
    url,
    userAgent,
    body,
  };
}

/** True for each verb but `get`, `list` and `watch`, so also for a review or a dry run. */
export function isWrite({ verb }: Pick<ProxiedRequest, 'verb'>): boolean {
  return !['get', 'list', 'watch'].includes(verb);
}
