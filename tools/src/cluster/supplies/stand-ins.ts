import { cp, mkdtemp, readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pinnedProgram } from '@outtree/controller-framework/testing';
import { findImageNode } from '../../programs.js';
import { type Descriptor, ImageLayout, pack } from '../image-layout.js';
import { cachedFolder } from './cache.js';
import { openDebian, type Unpack } from './debian.js';

export const KUBERNETES_VERSION = 'v1.34.3';
export const PAUSE_IMAGE = 'registry.k8s.io/pause:3.10.1';
export const BUSYBOX_IMAGE = 'docker.io/library/busybox:1';

const SHELL = ['base-files', 'dash', 'coreutils'];
const PACKET_FILTER = ['iptables', 'conntrack'];
const ON_A_MACHINE = [
  ...SHELL,
  ...PACKET_FILTER,
  ...['bash', 'grep', 'sed', 'diffutils', 'findutils', 'tar', 'hostname', 'util-linux', 'mount'],
  ...[
    'curl',
    'iproute2',
    'catatonit',
    'containerd',
    'runc',
    'containernetworking-plugins',
    'buildah',
  ],
];

export interface StandIns {
  /** An archive of the disk that every machine starts with. */
  readonly disk: string;
  /** An image layout, with what a cluster would pull from public registries. */
  readonly images: string;
}

interface Sources {
  readonly unpack: Unpack;
  readonly scratch: string;
  /** The folder of Kubernetes' programs. */
  readonly kubernetes: string;
  /** The conda prefix of Node.js. */
  readonly node: string;
}

/** Makes them from Debian's and conda-forge's packages, so that no registry is needed. */
export async function prepareStandIns(): Promise<StandIns> {
  const kubernetes = dirname(await pinnedProgram('kubelet'));
  const node = dirname(dirname(await findImageNode()));
  const recipe = await Promise.all(
    ['stand-ins.js', 'debian.js', '../image-layout.js'].map((path) =>
      readFile(new URL(path, import.meta.url), 'utf8'),
    ),
  );
  const within = (folder: string): StandIns => ({
    disk: join(folder, 'disk.tar'),
    images: join(folder, 'images'),
  });
  return within(
    await cachedFolder('stand-ins', [kubernetes, node, ...recipe], async (folder, scratch) => {
      const sources = { unpack: await openDebian(scratch), scratch, kubernetes, node };
      await makeDisk(within(folder).disk, sources);
      await makeImages(new ImageLayout(within(folder).images), sources);
    }),
  );
}

async function makeDisk(archive: string, { unpack, scratch, kubernetes }: Sources): Promise<void> {
  const root = join(scratch, 'disk');
  await unpack(ON_A_MACHINE, root);
  for (const name of ['kubelet', 'kubeadm', 'kubectl'])
    await cp(join(kubernetes, name), join(root, 'usr/local/bin', name));
  await pack(root, archive);
}

async function makeImages(layout: ImageLayout, sources: Sources): Promise<void> {
  const { unpack, scratch, kubernetes, node } = sources;
  async function layerOf(fill: (root: string) => Promise<unknown>): Promise<Descriptor> {
    const root = join(await mkdtemp(join(scratch, 'layer-')), 'root');
    await fill(root);
    return layout.addLayer(root);
  }
  const file = (from: string, to: string): Promise<Descriptor> =>
    layerOf((root) => cp(from, join(root, to)));
  const program = (name: string): Promise<Descriptor> =>
    file(join(kubernetes, name), `usr/local/bin/${name}`);

  const pause = await file(join(scratch, 'disk/usr/bin/catatonit'), 'pause');
  await layout.addImage(PAUSE_IMAGE, [pause], ['/pause', '-P']);

  const base = await layerOf((root) => unpack([...SHELL, 'busybox-static'], root));
  await layout.addImage(BUSYBOX_IMAGE, [base]);

  const runner = await file(join(kubernetes, 'kube-log-runner'), 'go-runner');
  for (const name of ['kube-apiserver', 'kube-scheduler', 'kube-controller-manager']) {
    const image = `registry.k8s.io/${name}:${KUBERNETES_VERSION}`;
    await layout.addImage(image, [base, runner, await program(name)], ['/go-runner']);
  }
  await layout.addImage(`registry.k8s.io/kube-proxy:${KUBERNETES_VERSION}`, [
    await layerOf((root) => unpack(PACKET_FILTER, root)),
    await program('kube-proxy'),
  ]);

  const libraries = (await readdir(join(node, 'lib'))).filter((name) => name.includes('.so'));
  const nodeJs = await layerOf(async (root) => {
    const paths = ['bin/node', 'bin/npm', 'lib/node_modules', ...libraries.map((l) => `lib/${l}`)];
    for (const path of paths) {
      const options = { recursive: true, verbatimSymlinks: true };
      await cp(join(node, path), join(root, 'usr/local', path), options);
    }
  });
  await layout.addImage('docker.io/library/node:22-bookworm-slim', [base, nodeJs]);
}
