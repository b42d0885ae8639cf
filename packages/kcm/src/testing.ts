import { ServiceAccount } from '@outtree/controller-framework/kinds';
import {
  Kubelets,
  runControllers,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { kcm } from './program.js';

const CONTROLLERS = [
  'garbage-collector',
  'namespace',
  'serviceaccount',
  'root-ca-certificate-publisher',
  'deployment',
  'replicaset',
  'statefulset',
  'daemonset',
  'job',
  'cronjob',
  'ttl-after-finished',
  'endpointslice',
  'disruption',
  'persistentvolume-binder',
  'persistentvolume-protection',
  'persistentvolumeclaim-protection',
].map((name) => `${name}-controller`);

/**
 * Makes a test cluster behave like a real one, as in `startCluster({ with: [workloads] })`. Garbage
 * is collected, namespaces get their ServiceAccount and can be deleted, and the pods of workloads
 * become ready on one simulated Node. No container runs, and no volume is provisioned. It runs
 * `kcm`'s controllers in this process until the cluster stops. Call it yourself to get the
 * kubelets, with which a test can make pods fail.
 */
export async function workloads(cluster: TestCluster): Promise<Kubelets> {
  runControllers(cluster, kcm, { args: [`--controllers=${CONTROLLERS.join()}`] });
  const kubelets = new Kubelets(cluster, { heartbeatMs: 0 });
  await kubelets.addNode('node');
  const account = { namespace: 'default', name: 'default' };
  await waitFor('the controllers to run', () => cluster.client.get(ServiceAccount, account));
  return kubelets;
}
