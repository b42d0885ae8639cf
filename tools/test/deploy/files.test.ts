import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { Pod } from '@outtree/controller-framework/kinds';
import { findProgram, pinnedProgram } from '@outtree/controller-framework/testing';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { manifestIn, ROOT } from '../../src/packaging/workspace.js';
import {
  CHART,
  helm,
  inRepository,
  objectsIn,
  ofKind,
  readDeployFile,
  render,
  run,
  temporaryFolder,
} from './tools.js';

const kustomize = async (folder: string) =>
  run(await findProgram('kubectl'), ['kustomize', folder]);

test('the kustomize base is the chart with its defaults', async () => {
  await helm('lint', '--strict', CHART, '--kube-version=1.34.3');
  const rendered = await render();
  await expect(rendered).toMatchFileSnapshot(inRepository('deploy/kustomize/ccm/ccm.yaml'));
  const built = objectsIn(await kustomize(inRepository('deploy/kustomize/ccm')));
  expect(new Set(built)).toEqual(new Set(objectsIn(rendered)));
});

test("the EBS CSI controller gets ccm's budget and tolerations", async () => {
  const folder = temporaryFolder();
  cpSync(inRepository('deploy/kustomize/ebs-csi-controller'), join(folder, 'outtree'), {
    recursive: true,
  });
  const driver = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace: 'kube-system', name: 'ebs-csi-controller' },
    spec: { template: { spec: { tolerations: [{ operator: 'Exists' }] } } },
  };
  writeFileSync(join(folder, 'driver.yaml'), stringify(driver));
  writeFileSync(
    join(folder, 'kustomization.yaml'),
    stringify({ resources: ['driver.yaml'], components: ['outtree'] }),
  );
  const built = await kustomize(folder);
  const rendered = await render('--set=ebsCsiController.podDisruptionBudget=true');
  const tolerationsIn = (text: string) =>
    ofKind(text, 'Deployment')[0]?.spec.template.spec?.tolerations ?? [];
  expect(tolerationsIn(built).slice(1)).toEqual(tolerationsIn(rendered));
  expect(ofKind(built, 'PodDisruptionBudget')).toEqual([
    ofKind(rendered, 'PodDisruptionBudget')[1],
  ]);
});

test("kubeadm's patch changes the image and nothing else", async () => {
  const folder = temporaryFolder();
  const config = join(folder, 'kubeadm.yaml');
  async function manifest(patches?: object) {
    const apiVersion = 'kubeadm.k8s.io/v1beta4';
    const documents = [
      {
        apiVersion,
        kind: 'InitConfiguration',
        // kubeadm refuses loopback here. This phase only writes files.
        localAPIEndpoint: { advertiseAddress: '192.0.2.1' },
        nodeRegistration: { name: 'test', criSocket: `unix://${folder}/none.sock` },
        patches,
      },
      { apiVersion, kind: 'ClusterConfiguration', kubernetesVersion: 'v1.34.3' },
    ];
    writeFileSync(config, documents.map((each) => stringify(each)).join('---\n'));
    const phase = ['init', 'phase', 'control-plane', 'controller-manager'];
    await run(await pinnedProgram('kubeadm'), [...phase, '--dry-run', `--config=${config}`], {
      KUBEADM_INIT_DRYRUN_DIR: folder,
    });
    return parse(readFileSync(join(folder, 'kube-controller-manager.yaml'), 'utf8')) as Pod;
  }
  const stock = await manifest();
  Object.assign(stock.spec.containers[0]!, {
    image: `registry.invalid/outtree:${manifestIn(ROOT).version}`,
  });
  expect(await manifest({ directory: inRepository('deploy/kubeadm') })).toEqual(stock);
});

test("the files that the Dockerfile copies run alone, under upstream's names", async () => {
  const root = temporaryFolder();
  const dockerfile = readDeployFile('Dockerfile');
  for (const [, from, to] of dockerfile.matchAll(/^COPY --from=build \/src\/(\S+) (\S+)/gm))
    cpSync(inRepository(from!), join(root, to!), { recursive: true });
  for (const [, target, link] of dockerfile.matchAll(/ln -s (\S+) (\S+)/g)) {
    mkdirSync(dirname(join(root, link!)), { recursive: true });
    symlinkSync(join(root, target!), join(root, link!));
  }
  const env = { PATH: [join(root, 'usr/local/bin'), dirname(process.execPath)].join(delimiter) };
  expect(await run('ccm', ['--version'], env)).toContain('ccm');
  expect(await run(join(root, 'bin/aws-cloud-controller-manager'), ['--version'], env)).toContain(
    'ccm',
  );
  // This is /go-runner under its newer name, called as kOps calls it.
  const log = join(root, 'kcm.log');
  const command = [join(root, 'usr/local/bin/kube-controller-manager'), '--version'];
  await run(
    await pinnedProgram('kube-log-runner'),
    [`--log-file=${log}`, '--also-stdout', ...command],
    env,
  );
  expect(readFileSync(log, 'utf8')).toMatch(/kcm.*\d+\.\d+\.\d+/);
});
