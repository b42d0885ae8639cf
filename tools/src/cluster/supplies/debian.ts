import { mkdir, mkdtemp, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../run.js';

const MERGED_INTO_USR = ['bin', 'sbin', 'lib', 'lib64'];
const UNPACK = `for deb in "$0"/*.deb; do
  dpkg-deb --fsys-tarfile "$deb" |
    tar --extract --keep-directory-symlink --exclude=./usr/share/{doc,man,info,locale}
done`;

/** Makes a root file system of these packages, and of all that they depend on. */
export type Unpack = (packages: readonly string[], root: string) => Promise<void>;

/** Uses the host's apt sources, but none of its state or hooks, and so needs no root. */
export async function openDebian(scratch: string): Promise<Unpack> {
  const config = join(scratch, 'apt.conf');
  await mkdir(join(scratch, 'lists/partial'), { recursive: true });
  await writeFile(
    config,
    `Dir::State::Lists "${scratch}/lists"; Dir::State::Status "/dev/null"; Dir::Cache "${scratch}";
#clear APT::Update;
#clear DPkg;
Debug::NoLocking "true";`,
  );
  await run(['apt-get', '--config-file', config, 'update', '--error-on=any']);

  return async (packages, root) => {
    const archives = await mkdtemp(join(scratch, 'archives-'));
    const options = ['--config-file', config, `--option=Dir::Cache::Archives=${archives}`];
    const onlyFetch = ['--download-only', '--no-install-recommends', '--yes'];
    await run(['apt-get', ...options, 'install', ...onlyFetch, ...packages]);
    for (const folder of MERGED_INTO_USR) {
      await mkdir(join(root, 'usr', folder), { recursive: true });
      await symlink(`usr/${folder}`, join(root, folder));
    }
    await run(['bash', '-eo', 'pipefail', '-c', UNPACK, archives], { cwd: root });
    await standInForScripts(packages, root);
  };
}

/** What the packages' own scripts would do, as far as the cluster needs it. */
async function standInForScripts(packages: readonly string[], root: string): Promise<void> {
  await writeFile(join(root, 'etc/passwd'), 'root:x:0:0:root:/root:/bin/sh\n');
  await writeFile(join(root, 'etc/group'), 'root:x:0:\n');
  for (const tables of packages.includes('iptables') ? ['iptables', 'ip6tables'] : []) {
    for (const suffix of ['', '-save', '-restore'])
      await symlink('xtables-nft-multi', join(root, 'usr/sbin', tables + suffix));
  }
}
