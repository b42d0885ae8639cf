import {
  defineController,
  type Kind,
  type KubeObject,
  reconcileKeys,
  type Store,
  type Whole,
} from '@outtree/controller-framework';
import { runControllers, type TestCluster, waitFor } from '@outtree/controller-framework/testing';

/** A store that follows a kind until the cluster stops. */
export function follow<T extends KubeObject>(
  cluster: TestCluster,
  kind: Kind<T>,
): Promise<Store<Whole<T>>> {
  let store: Store<Whole<T>> | undefined;
  const observer = defineController({
    name: 'observer',
    setup({ cache }) {
      store = cache.of(kind);
      return reconcileKeys().withKey(() => undefined);
    },
  });
  runControllers(cluster, [observer]);
  return waitFor(`the ${kind.plural}`, () => store?.synced && store, { timeoutMs: 600_000 });
}
