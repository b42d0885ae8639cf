import type { Reader } from '../../client/reader.js';
import type { Finding } from './findings.js';

/** What the checks that suit any program have found, and what a program's own checks go on from. */
export interface Examination {
  readonly findings: readonly Finding[];
  /** Absent if the API server cannot be asked, which a finding then says. */
  readonly cluster?: ExaminedCluster;
}

export interface ExaminedCluster {
  readonly reader: Reader;
  /** The kubeconfig's certificates for the API server. */
  readonly caBundle: string | undefined;
  /** Why a client that trusts only these certificates would refuse the server. Absent without TLS. */
  readonly objectionOf?: (pem: string) => Promise<string | undefined>;
}
