import type { RealCluster } from '../real-cluster.js';

/** One thing that must hold on the real cluster. */
export interface Check {
  /** What selects it on the command line. */
  readonly name: string;
  readonly title: string;
  /** Resolves to the lines that show the result, or rejects if it does not hold. */
  run(cluster: RealCluster): Promise<readonly string[]>;
}
