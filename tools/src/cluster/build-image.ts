import { spawn } from 'node:child_process';
import { manifestIn, ROOT } from '../packaging/workspace.js';
import { ImageLayout } from './image-layout.js';
import type { Machine } from './machine.js';
import type { Registry } from './registry.js';

/** The name that every file in `deploy/` has for it. */
export const IMAGE = `registry.invalid/outtree:${manifestIn(ROOT).version}`;

const BUILD = `cd "$1"; image=$2 layout=$3; shift 3
buildah() { command buildah --storage-driver=overlay "$@"; }
buildah build --isolation=chroot --tag="$image" "$@" .
buildah push --disable-compression "$image" "oci:$layout:$image"`;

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

/** Builds a folder of the host on the registry's stand-ins, and adds the result to it. */
export async function buildFolder(
  builder: Machine,
  registry: Registry,
  folder: string,
  image: string,
  options: readonly string[] = [],
): Promise<void> {
  const name = image.replace(/\W/g, '-');
  const [source, layout] = [`/src/${name}`, `/built-${name}`];
  await copyTo(builder, folder, source, ['.git', '.nx', 'node_modules']);
  await builder.run(BUILD, [source, image, layout, ...options]);
  await registry.add(new ImageLayout(builder.hostPath(layout)));
}

/** Sets the builder up, and builds `deploy/Dockerfile` as it is. */
export async function buildImage(
  builder: Machine,
  registry: Registry,
  npmHome: string,
): Promise<void> {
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
  await buildFolder(builder, registry, ROOT, IMAGE, [
    '--volume=/npm-home:/root',
    '--file=deploy/Dockerfile',
    '--ignorefile=deploy/Dockerfile.dockerignore',
  ]);
}
