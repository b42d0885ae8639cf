import type { PlannedChange } from '../changes/plan-sink.js';
import { Rights } from '../changes/rights.js';
import type { Kind } from '../kinds/kind.js';
import type { Controller } from '../manager/controller.js';
import type { Explainer, Inquiry } from '../manager/explainer.js';
import type { Manager } from '../manager/manager.js';
import type { Wait } from '../runtime/waits.js';
import type { KubeObject } from '../values/object.js';
import { type Intent, type Remark, titleOf } from './answer.js';
import { finalizerWaits } from './finalizers.js';
import type { Gaps } from './gaps.js';
import { concernsOf, isSameKind, isToldBy, Rehearsal } from './rehearsal.js';

/** All that is found out about one object, before its waits are followed. */
export interface Examination {
  readonly controllers: string[];
  readonly facts: string[];
  readonly changes: Intent[];
  readonly warnings: Remark[];
  readonly waits: (Wait & { readonly controller?: string })[];
}

export interface Sources<Shared> {
  readonly manager: Manager;
  readonly controllers: readonly Controller<Shared>[];
  readonly explainers: readonly Explainer<Shared>[];
  readonly inquiry: Omit<Inquiry<Shared>, 'signal' | 'isAsked' | 'changes' | 'waits'>;
  readonly gaps: Gaps;
}

/** Asks the reconciles and the explainers about one object at a time. */
export class Examiner<Shared = unknown> {
  readonly #sources: Sources<Shared>;
  readonly #rehearsals: readonly Rehearsal[];
  readonly #explainers: readonly Explainer<Shared>[];
  readonly #finalizerOwners = new Map<string, string>();

  constructor(sources: Sources<Shared>) {
    const { manager, gaps } = (this.#sources = sources);
    const rights = new Rights(manager.cache.requester, gaps.signal);
    const explainers = [...sources.explainers];
    this.#rehearsals = manager.controllers.map((running) => {
      const found = sources.controllers.find(({ name }) => name === running.name);
      const declared = found?.cloudOnly ? undefined : found;
      explainers.push(...(declared?.explainers ?? []));
      const managed = running.loops.flatMap(({ settings }) => settings.finalizers ?? []);
      for (const finalizer of [...managed, ...(declared?.finalizers ?? [])])
        this.#finalizerOwners.set(finalizer, running.name);
      return new Rehearsal(running, manager.cache, rights, gaps);
    });
    this.#explainers = explainers;
  }

  /** The kind in the version that is asked for, if anything reads more of it than the metadata. */
  wholeKind(served: Kind): Kind | undefined {
    const concerns = this.#rehearsals.flatMap(({ controller }) =>
      controller.loops.flatMap((loop) => (loop.settings.concerns ? concernsOf(loop) : [])),
    );
    return [...this.#explainers, ...concerns].find(({ kind }) => kind && isSameKind(kind, served))
      ?.kind;
  }

  async examine(kind: Kind, object: KubeObject, isAsked = false): Promise<Examination> {
    const { inquiry, gaps } = this.#sources;
    const found = await this.#rehearse(kind, object);
    const { changes, waits } = found;
    for (const explainer of this.#explainers.filter((each) => isSameKind(each.kind, kind))) {
      const findings = await gaps.attempt(titleOf(object), (signal) =>
        explainer.explain(object, { ...inquiry, signal, isAsked, changes, waits }),
      );
      for (const finding of findings ?? []) {
        if (typeof finding === 'string') found.facts.push(finding);
        else waits.push(finding);
      }
    }
    const heard = new Set(waits.map(({ controller }) => controller));
    waits.push(...finalizerWaits(kind, object, this.#finalizerOwners, heard));
    return { ...found, warnings: found.warnings.filter((each) => !isToldBy(waits, each)) };
  }

  async #rehearse(kind: Kind, object: KubeObject): Promise<Examination> {
    const found: Examination = { controllers: [], facts: [], changes: [], warnings: [], waits: [] };
    const title = titleOf(object);
    const all = await Promise.all(
      this.#rehearsals.map(async (each) => ({
        controller: each.controller.name,
        performances: await each.about(kind, object),
      })),
    );
    for (const { controller, performances } of all) {
      if (performances.length > 0) found.controllers.push(controller);
      for (const { changes, waits, warnings } of performances) {
        for (const change of changes.filter((each) => mayBeAbout(object, titlesIn(each)))) {
          const { action, resource, name, reason, estimate } = change;
          found.changes.push({ controller, action, resource, name, reason, estimate });
        }
        for (const wait of waits)
          if (!wait.about || titleOf(wait.about) === title)
            found.waits.push({ ...wait, controller });
        for (const { target, reason, message } of warnings)
          if (titleOf(target) === title) found.warnings.push({ reason, message });
      }
    }
    return found;
  }
}

function titlesIn({ resource, name, objects = [] }: PlannedChange): string[] {
  return [`${resource} ${name}`, ...objects];
}

/** A key may stand for many objects of a kind, and what names only the others is theirs. */
function mayBeAbout(object: KubeObject, titles: readonly string[]): boolean {
  const peers = titles.filter((title) => title.startsWith(`${object.kind} `));
  return peers.length === 0 || peers.includes(titleOf(object));
}
