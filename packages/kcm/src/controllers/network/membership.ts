import {
  type Cache,
  findCondition,
  isDeleting,
  isEqual,
  keyOf,
  type LabelSelector,
  type Queue,
  type Store,
} from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';
import { isPodFinished, isPodReady, podsIn, type PodView } from '../../views/pods.js';
import { selectorOf } from './members.js';

function isAddressable(pod: PodView): boolean {
  return Boolean(pod.status.podIPs?.length) && !isPodFinished(pod);
}

/** For `onChange`: queues the Services whose endpoints a pod's change can alter. */
export function queueServicesOfPod(
  cache: Cache,
  delayMs: number,
): (before: PodView | undefined, after: PodView | undefined, queue: Queue) => void {
  const services = cache.of(Service);
  return (before, after, queue) => {
    const [was, is] = [before, after].map((pod) => (pod && isAddressable(pod) ? pod : undefined));
    const relabelled = !was || !is || !isEqual(was.metadata.labels, is.metadata.labels);
    if (!relabelled && servesAlike(was, is)) return;
    // Until it is out, traffic goes to a pod that may not answer.
    const urgent = isServing(was) && (relabelled || !isServing(is));
    for (const pod of relabelled ? [was, is] : [is]) {
      if (pod)
        for (const service of services.selecting(pod, selectorOf))
          queue.add(keyOf(service), delayMs, { urgent });
    }
  };
}

function isServing(pod: PodView | undefined): boolean {
  return pod !== undefined && isPodReady(pod) && !isDeleting(pod);
}

function servesAlike(a: PodView, b: PodView): boolean {
  return (
    isPodReady(a) === isPodReady(b) &&
    isDeleting(a) === isDeleting(b) &&
    a.spec.nodeName === b.spec.nodeName &&
    isEqual(a.status.podIPs, b.status.podIPs)
  );
}

function withoutSidecars(pod: PodView): PodView {
  return { ...pod, spec: { ...pod.spec, initContainers: undefined } };
}

export interface Members {
  readonly pods: readonly PodView[];
  /** The earliest change since the last pass, from which proxies measure their delay. */
  readonly triggerTime: string | undefined;
}

/** Finds each Service's pods, and remembers when they last changed readiness. */
export class Membership {
  readonly pods: Store<PodView>;
  readonly #seen = new Map<string, { uid: string; readiness: Map<string, string> }>();

  constructor(
    cache: Cache,
    private readonly seesSidecars = true,
  ) {
    this.pods = podsIn(cache);
  }

  of(service: Service, selector: LabelSelector): Members {
    const { namespace, uid, creationTimestamp } = service.metadata;
    const pods = this.pods.matching(namespace, selector).filter(isAddressable);
    const seen = this.#seen.get(keyOf(service));
    const readiness = new Map<string, string>();
    let earliest: string | undefined;
    for (const { metadata, status } of pods) {
      const time = findCondition(status.conditions, 'Ready')?.lastTransitionTime;
      if (!time) continue;
      readiness.set(metadata.name, time);
      if (time > (seen?.readiness.get(metadata.name) ?? '') && (!earliest || time < earliest))
        earliest = time;
    }
    this.#seen.set(keyOf(service), { uid, readiness });
    return {
      pods: this.seesSidecars ? pods : pods.map(withoutSidecars),
      triggerTime: seen?.uid === uid ? earliest : creationTimestamp,
    };
  }

  forget(key: string): void {
    this.#seen.delete(key);
  }
}
