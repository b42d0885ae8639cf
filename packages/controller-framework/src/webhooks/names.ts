/** One operator in one namespace. */
export interface Installation {
  readonly name: string;
  readonly namespace: string;
}

/** The annotation by which cert-manager takes charge of a `caBundle`. */
export const INJECT_CA_FROM = 'cert-manager.io/inject-ca-from';

/** For what it has outside its namespace, so that two installations do not collide. */
export function clusterName({ name, namespace }: Installation): string {
  return `${name}.${namespace}`;
}

/** The Service, and the Secret that has the certificates. */
export function webhookObjects({ name, namespace }: Installation): Installation {
  return { namespace, name: `${name}-webhooks` };
}

export function serviceHost(installation: Installation): string {
  const { name, namespace } = webhookObjects(installation);
  return `${name}.${namespace}.svc`;
}
