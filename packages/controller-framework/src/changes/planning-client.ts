import { Client } from '../client/client.js';
import { isForbidden } from '../client/errors.js';
import type { Selection } from '../client/paths.js';
import { type ClientSettings, readBack } from '../client/writer.js';
import type { Kind, Whole } from '../kinds/kind.js';
import type { KubeObject, ObjectName } from '../values/object.js';
import { deriveScale } from './derived-scale.js';
import type { Gate } from './gate.js';
import type { Rights } from './rights.js';

type Settings = ClientSettings & { readonly gate: Gate; readonly rights: Rights };

/**
 * A plan reads as the program's own identity, which may list every kind but get few. A refusal
 * says nothing of what the controller would do, so it fails the reconcile even if it is caught.
 */
export class PlanningClient extends Client {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    super(settings);
    this.#settings = settings;
  }

  override get<T extends KubeObject>(
    kind: Kind<T>,
    name: ObjectName,
  ): Promise<Whole<T> | undefined> {
    return this.#unlessRefused(readBack(this.#settings, { kind, name })) as Promise<
      Whole<T> | undefined
    >;
  }

  override list<T extends KubeObject>(kind: Kind<T>, selection?: Selection): Promise<Whole<T>[]> {
    return this.#unlessRefused(super.list(kind, selection));
  }

  override getPath(...request: Parameters<Client['getPath']>): Promise<unknown> {
    return this.#unlessRefused(super.getPath(...request));
  }

  override async getSubresource(
    kind: Kind,
    name: ObjectName,
    subresource: string,
  ): Promise<unknown> {
    const scope = { namespace: name.namespace, subresource };
    return subresource === 'scale' && !(await this.#settings.rights.allows('get', kind, scope))
      ? deriveScale(this, kind, name)
      : super.getSubresource(kind, name, subresource);
  }

  #unlessRefused<T>(read: Promise<T>): Promise<T> {
    return read.catch((error: unknown) => {
      if (isForbidden(error)) this.#settings.gate.overrule(error as Error);
      throw error;
    });
  }
}
