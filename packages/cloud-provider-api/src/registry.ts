import { CloudConfigError } from './errors.js';
import type { ProviderDefinition } from './provider.js';

/** The providers that one program was built with. */
export class ProviderRegistry<Controller = never> {
  readonly #definitions = new Map<string, ProviderDefinition<Controller>>();

  constructor(definitions: Iterable<ProviderDefinition<Controller>> = []) {
    for (const definition of definitions) this.register(definition);
  }

  get names(): string[] {
    return [...this.#definitions.keys()].sort();
  }

  register(definition: ProviderDefinition<Controller>): void {
    if (this.#definitions.has(definition.name)) {
      throw new Error(`cloud provider "${definition.name}" is registered twice`);
    }
    this.#definitions.set(definition.name, definition);
  }

  get(name: string): ProviderDefinition<Controller> {
    const definition = this.#definitions.get(name);
    if (definition) return definition;
    throw new CloudConfigError(
      `unknown cloud provider ${JSON.stringify(name)}; this program has: ${this.names.join(', ')}`,
    );
  }
}
