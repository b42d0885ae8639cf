import { once } from 'node:events';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { Descriptor, ImageLayout } from './image-layout.js';

const PORT = 5000;
const ROUTE = /^\/v2\/(.+)\/(manifests|blobs)\/(sha256:[0-9a-f]{64}|[\w.-]+)(\?|$)/;

/** Serves images for pulling. The machines use it as the mirror of every registry. */
export class Registry {
  readonly address: string;
  readonly #layouts: ImageLayout[] = [];
  /** By repository and tag, without a registry's name, and by repository and digest. */
  readonly #manifests = new Map<string, Descriptor>();

  private constructor(host: string) {
    this.address = `${host}:${PORT}`;
  }

  static async start(host: string): Promise<Registry> {
    const registry = new Registry(host);
    const server = createServer(({ method, url = '' }, response) => {
      if (url === '/v2/') response.end();
      else registry.#answer(url, method === 'HEAD', response);
    });
    await once(server.listen(PORT, host), 'listening');
    return registry;
  }

  async add(layout: ImageLayout): Promise<void> {
    this.#layouts.push(layout);
    for (const [image, manifest] of await layout.images()) {
      const [repository, tag] = image.slice(image.indexOf('/') + 1).split(':');
      for (const reference of [tag, manifest.digest])
        this.#manifests.set([repository, reference].join(), manifest);
    }
  }

  #answer(url: string, headOnly: boolean, response: ServerResponse): void {
    const [, repository, part, reference = ''] = ROUTE.exec(url) ?? [];
    const { mediaType, digest } =
      part === 'blobs'
        ? { mediaType: 'application/octet-stream', digest: reference }
        : (this.#manifests.get([repository, reference].join()) ?? {});
    const file =
      digest?.startsWith('sha256:') &&
      this.#layouts.map((layout) => layout.fileOf(digest)).find(existsSync);
    if (!file) return void response.writeHead(404).end();
    response.writeHead(200, {
      'content-type': mediaType,
      'content-length': statSync(file).size,
      'docker-content-digest': digest,
    });
    if (headOnly) response.end();
    else createReadStream(file).pipe(response);
  }
}
