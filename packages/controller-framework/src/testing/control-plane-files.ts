import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';

export const ADMIN = 'admin';

/** The users that every test cluster has, with their groups. The stock RBAC knows the `system:` ones. */
const USERS = {
  [ADMIN]: ['system:masters'],
  'system:kube-controller-manager': [],
  'system:kube-scheduler': [],
};

export type Users = Readonly<Record<string, readonly string[]>>;

/** The keys, tokens and kubeconfigs of one test cluster, in one folder. */
export class ControlPlaneFiles {
  readonly folder: string;
  readonly caFile: string;
  readonly serviceAccountKeyFile: string;
  readonly auditLog: string;
  readonly apiServerFlags: readonly string[];
  readonly #tokens = new Map<string, string>();

  constructor(folder: string, extraUsers: Users = {}) {
    this.folder = folder;
    this.caFile = join(folder, 'apiserver.crt');
    this.auditLog = join(folder, 'audit.log');
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    this.serviceAccountKeyFile = this.write(
      'service-account.key',
      privateKey.export({ type: 'sec1', format: 'pem' }),
    );
    const tokenLines = Object.entries({ ...USERS, ...extraUsers }).map(([user, groups]) => {
      this.#tokens.set(user, randomUUID());
      return `${this.tokenOf(user)},${user},${user}${groups.length > 0 ? `,"${groups.join()}"` : ''}\n`;
    });
    const rules = [{ level: 'None', users: [ADMIN, 'system:apiserver'] }, { level: 'Metadata' }];
    const auditPolicy = {
      apiVersion: 'audit.k8s.io/v1',
      kind: 'Policy',
      omitStages: ['RequestReceived'],
      rules,
    };
    this.apiServerFlags = [
      `--cert-dir=${folder}`,
      `--token-auth-file=${this.write('tokens.csv', tokenLines.join(''))}`,
      `--service-account-key-file=${this.serviceAccountKeyFile}`,
      `--service-account-signing-key-file=${this.serviceAccountKeyFile}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      `--audit-policy-file=${this.write('audit-policy.yaml', stringify(auditPolicy))}`,
    ];
  }

  tokenOf(user: string): string {
    const token = this.#tokens.get(user);
    if (!token) throw new Error(`this cluster has no user ${user}; name it in the "users" option`);
    return token;
  }

  kubeconfig(server: string, token: string): string {
    const cluster = server.startsWith('https:')
      ? { server, 'certificate-authority': this.caFile }
      : { server };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    return this.write(`kubeconfig-${randomUUID().slice(0, 8)}`, stringify(config));
  }

  write(name: string, content: string | Buffer): string {
    const path = join(this.folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }
}
