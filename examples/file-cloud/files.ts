// What a real provider has an SDK for. Here the cloud is a folder.

import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Call, CloudConfigError } from '@outtree/cloud-provider-api';

const STATES = ['running', 'shutdown', 'terminated'] as const;

export interface Machine {
  readonly name: string;
  readonly ip: string;
  readonly zone: string;
  readonly state: (typeof STATES)[number];
}

export interface Inventory {
  readonly region: string;
  readonly machines: readonly Machine[];
}

/** Read on every call, so that an edit acts like a change in a real cloud. */
export async function readInventory(path: string, { signal }: Call): Promise<Inventory> {
  try {
    return checked(JSON.parse(new TextDecoder().decode(await readFile(path, { signal }))));
  } catch (cause) {
    signal.throwIfAborted();
    throw new CloudConfigError(`${path}: ${(cause as Error).message}`, { cause });
  }
}

/** A damaged file must be an error: read as an empty cloud, it would have every Node deleted. */
function checked(json: unknown): Inventory {
  const { region, machines } = (json ?? {}) as Record<string, unknown>;
  if (typeof region !== 'string' || !Array.isArray(machines)) {
    throw new Error('give a "region" and a list of "machines"');
  }
  for (const [index, machine] of machines.entries()) {
    const { name, ip, zone, state } = (machine ?? {}) as Record<string, unknown>;
    const isNamed = typeof name === 'string' && typeof zone === 'string';
    if (isNamed && isIP(String(ip)) && STATES.some((known) => known === state)) continue;
    const states = STATES.join(', ');
    throw new Error(`machines[${index}] needs a "name", "ip", "zone" and "state" (${states})`);
  }
  return json as Inventory;
}

/** Where one cluster keeps its resources. */
export interface Account {
  readonly inventoryPath: string;
  readonly clusterName: string;
}

/** One cluster's resources of one kind: a folder beside the inventory, with a JSON file each. */
export class Resources<Resource> {
  readonly #inventoryPath: string;
  readonly #folder: string;

  constructor(
    { inventoryPath, clusterName }: Account,
    private readonly kind: string,
    /** Whether an update takes something away, which the host's brakes need to know. */
    private readonly loses?: (before: Resource, after: Resource) => boolean,
  ) {
    this.#inventoryPath = inventoryPath;
    this.#folder = join(dirname(inventoryPath), `${encodeURIComponent(clusterName)}-${kind}s`);
  }

  async list(call: Call): Promise<Resource[]> {
    await readInventory(this.#inventoryPath, call);
    const files = (await readdir(this.#folder).catch(ignoreMissing)) ?? [];
    const paths = files.filter((file) => file.endsWith('.json')).map((f) => join(this.#folder, f));
    const resources = await Promise.all(paths.map((path) => this.#read(path)));
    return resources.filter((resource) => resource !== undefined);
  }

  async get(name: string, call: Call): Promise<Resource | undefined> {
    // A missing file means "absent" only while the cloud itself is there.
    await readInventory(this.#inventoryPath, call);
    return this.#read(this.#pathOf(name));
  }

  /** Writes only a difference, and only through `call.change`. `undefined` deletes. */
  async set(name: string, after: Resource | undefined, call: Call): Promise<void> {
    const [before, path] = [await this.get(name, call), this.#pathOf(name)];
    if (isDeepStrictEqual(before, after)) return;
    const action = after === undefined ? 'delete' : before === undefined ? 'create' : 'update';
    const removes = before && after && this.loses?.(before, after);
    await call.change({ action, resource: this.kind, name, before, after, removes }, async () => {
      if (after === undefined) return rm(path, { force: true });
      await mkdir(this.#folder, { recursive: true });
      await writeFile(`${path}.new`, JSON.stringify(after, null, 2));
      await rename(`${path}.new`, path);
    });
  }

  #pathOf(name: string): string {
    return join(this.#folder, `${encodeURIComponent(name)}.json`);
  }

  async #read(path: string): Promise<Resource | undefined> {
    const text = await readFile(path, 'utf8').catch(ignoreMissing);
    return text === undefined ? undefined : (JSON.parse(text) as Resource);
  }
}

function ignoreMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
}
