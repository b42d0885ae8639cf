import type { Site } from '../changes/brakes.js';
import type { Gate } from '../changes/gate.js';
import { PlanningClient } from '../changes/planning-client.js';
import { Rights } from '../changes/rights.js';
import type { Client } from '../client/client.js';
import type { Requester } from '../client/requester.js';
import type { ClientSettings } from '../client/writer.js';
import { unsent } from '../support/errors.js';
import type { KubeObject } from '../values/object.js';
import type { Shadow } from './shadow.js';
import { Trial } from './trial.js';

/** What makes one controller's reconciles those of a shadow. */
export class Understudy {
  readonly #rights: Rights;

  constructor(
    private readonly shadow: Shadow,
    requester: Requester,
    signal: AbortSignal,
  ) {
    this.#rights = new Rights(requester, signal);
  }

  /** Stops a change that got past the sink, as one by a provider that ignores the gate. */
  readonly fence = (): void => {
    throw unsent();
  };

  /** `subject` is the object of the key, if it has one. */
  trial(site: Site, subject: KubeObject | undefined, { requester, signal }: ClientSettings): Trial {
    return new Trial(this.shadow, site, subject, { requester, signal });
  }

  client(settings: ClientSettings & { readonly gate: Gate }): Client {
    // A shadow reads for days, so it keeps to the rate limit.
    return new PlanningClient({ ...settings, reader: undefined, rights: this.#rights });
  }
}
