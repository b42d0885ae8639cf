import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { SYSTEM_PATH } from './requirements.js';
import { run } from './run.js';

const OCI = 'application/vnd.oci.image';
const NAME = 'org.opencontainers.image.ref.name';

export interface Descriptor {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
  readonly annotations?: Readonly<Record<string, string>>;
}

/** Packs a folder as root's and readable by all, whoever made it and under whichever umask. */
export async function pack(folder: string, archive: string): Promise<void> {
  const access = ['--owner=0', '--group=0', '--mode=a+rX'];
  await run(['tar', '--create', ...access, `--file=${archive}`, '-C', folder, '.']);
}

/** A folder of images in the OCI image layout. */
export class ImageLayout {
  readonly #folder: string;
  readonly #added: Descriptor[] = [];

  constructor(folder: string) {
    this.#folder = folder;
  }

  fileOf(digest: string): string {
    return join(this.#folder, 'blobs', ...digest.split(':'));
  }

  /** The manifests, by the full names of their images. */
  async images(): Promise<Map<string, Descriptor>> {
    const index = await readFile(join(this.#folder, 'index.json'), 'utf8');
    const { manifests } = JSON.parse(index) as { manifests: Descriptor[] };
    return new Map(manifests.map((each) => [each.annotations?.[NAME] ?? '', each]));
  }

  addLayer(root: string): Promise<Descriptor> {
    return this.#addBlob(`${OCI}.layer.v1.tar`, (file) => pack(root, file));
  }

  async addImage(name: string, layers: Descriptor[], entrypoint?: string[]): Promise<void> {
    const addJson = (type: string, value: object): Promise<Descriptor> =>
      this.#addBlob(`${OCI}.${type}.v1+json`, (file) => writeFile(file, JSON.stringify(value)));
    const config = await addJson('config', {
      architecture: 'amd64',
      os: 'linux',
      config: { Env: [`PATH=${SYSTEM_PATH}`], Entrypoint: entrypoint },
      rootfs: { type: 'layers', diff_ids: layers.map(({ digest }) => digest) },
    });
    const mediaType = `${OCI}.manifest.v1+json`;
    const manifest = await addJson('manifest', { schemaVersion: 2, mediaType, config, layers });
    this.#added.push({ ...manifest, annotations: { [NAME]: name } });
    const index = { schemaVersion: 2, manifests: this.#added };
    await writeFile(join(this.#folder, 'index.json'), JSON.stringify(index));
  }

  async #addBlob(mediaType: string, write: (file: string) => Promise<void>): Promise<Descriptor> {
    const file = join(this.#folder, 'incoming');
    await mkdir(this.fileOf('sha256'), { recursive: true });
    await write(file);
    const hash = createHash('sha256');
    await pipeline(createReadStream(file), hash);
    const [digest, { size }] = [`sha256:${hash.digest('hex')}`, await stat(file)];
    await rename(file, this.fileOf(digest));
    return { mediaType, digest, size };
  }
}
