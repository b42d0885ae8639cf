import { spawn } from 'node:child_process';
import { manifestIn, ROOT } from '../packaging/workspace.js';
import { ImageLayout } from './image-layout.js';
import type { Machine } from './machine.js';
import type { Registry } from './registry.js';

/** The name that every file in `deploy/` has for it. */
export const IMAGE = `registry.invalid/outtree:${manifestIn(ROOT).version}`;

const BUILD = `cd /src
buildah() { command buildah --storage-driver=overlay "$@"; }
buildah build --isolation=chroot --volume=/npm-home:/root --tag="$1" \
  --file=deploy/Dockerfile --ignorefile=deploy/Dockerfile.dockerignore .
buildah push --disable-compression "$1" "oci:/built:$1"`;

/** Copies a folder of the host to a machine, without what tar's patterns exclude. */
export async function copyTo(
  machine: Machine,
  from: string,
  to: string,
  excluded: readonly string[] = [],
): Promise<void> {
  const patterns = excluded.map((pattern) => `--exclude=${pattern}`);
  const tar = spawn('tar', ['--create', ...patterns, '--directory', from, '.'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await machine.run('mkdir -p "$1"; tar --extract --no-same-owner -C "$1"', [to], tar.stdout);
}

/** Builds `deploy/Dockerfile` as it is, on the registry's stand-ins, and adds the result to it. */
export async function buildImage(
  builder: Machine,
  registry: Registry,
  npmHome: string,
): Promise<void> {
  await copyTo(builder, ROOT, '/src', ['.git', '.nx', 'node_modules']);
  await copyTo(builder, npmHome, '/npm-home');
  const mirrors = ['docker.io', 'registry.k8s.io'].map(
    (prefix) => `[[registry]]
prefix = "${prefix}"
location = "${registry.address}"
insecure = true
`,
  );
  await builder.write(
    '/etc/containers/registries.conf',
    ['unqualified-search-registries = ["docker.io"]', ...mirrors].join('\n'),
  );
  await builder.run(BUILD, [IMAGE]);
  await registry.add(new ImageLayout(builder.hostPath('/built')));
}
