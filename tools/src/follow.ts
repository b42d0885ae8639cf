import {
  defineController,
  type Kind,
  type KubeObject,
  reconcileKeys,
  type Selection,
  type Store,
  type Whole,
} from '@outtree/controller-framework';
import { runControllers, type TestCluster, waitFor } from '@outtree/controller-framework/testing';

/** A store that follows a kind until the cluster stops. */
export function follow<T extends KubeObject>(
  cluster: Pick<TestCluster, 'kubeconfig' | 'onStop'>,
  kind: Kind<T>,
  selection?: Selection,
): Promise<Store<Whole<T>>> {
  let store: Store<Whole<T>> | undefined;
  const observer = defineController({
    name: 'observer',
    setup({ cache }) {
      store = cache.of(kind, selection);
      return reconcileKeys().withKey(() => undefined);
    },
  });
  runControllers(cluster, [observer]);
  return waitFor(`the ${kind.plural}`, () => store?.synced && store, { timeoutMs: 600_000 });
}
