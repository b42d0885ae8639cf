import {
  type CloudService,
  type CloudWarning,
  InvalidRequestError,
} from '@outtree/cloud-provider-api';
import { PREFIX, ServiceAnnotations, type Suffix } from './annotations.js';

/** One pass over a Service's settings, in which a bad one is noted and stops none of the others. */
export class Reading extends ServiceAnnotations {
  /** Each stops a load balancer from being made. One that exists keeps that setting as it is. */
  readonly faults: string[] = [];
  readonly unapplied: CloudWarning[] = [];
  readonly #noted = new Set<string>();

  constructor(readonly service: CloudService) {
    super(service);
  }

  fault(message: string): void {
    if (!this.#noted.has(message)) this.faults.push(message);
    this.#noted.add(message);
  }

  /** Gives `undefined` for a bad value, which is then a fault. */
  orFault<T>(read: () => T): T | undefined {
    return attempt(read, (message) => this.fault(message));
  }

  /** For what upstream never reads, so that a Service with a bad value may be in use. */
  orIgnored<T>(read: () => T): T | undefined {
    return attempt(read, (message) => this.warn('AnnotationIgnored', message));
  }

  warn(reason: string, message: string): void {
    this.unapplied.push({ reason, message });
  }

  /** Notes those of the annotations that are set, although this load balancer cannot follow them. */
  ignore(suffixes: readonly Suffix[], why: string): void {
    for (const suffix of suffixes.filter((each) => this.text(each)))
      this.warn('AnnotationIgnored', `annotation ${PREFIX}${suffix} has no effect: ${why}`);
  }
}

function attempt<T>(read: () => T, note: (message: string) => void): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InvalidRequestError)) throw error;
    note(error.message);
    return undefined;
  }
}
