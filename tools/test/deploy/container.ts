import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigMap, type Pod } from '@outtree/controller-framework/kinds';
import type { TestCluster } from '@outtree/controller-framework/testing';
import { expect } from 'vitest';
import { KCM_USER } from '../../src/managers.js';
import { ourBinary } from '../../src/programs.js';

const namespace = 'kube-system';

/** Writes a kubeconfig with a token of one of the chart's ServiceAccounts. */
export async function kubeconfigOf(cluster: TestCluster, account: string, pod?: string) {
  const bound = pod ? ['--bound-object-kind=Pod', `--bound-object-name=${pod}`] : [];
  const token = await cluster.kubectl('create', 'token', account, '-n', namespace, ...bound);
  const kubeconfig = join(cluster.folder, `${pod ?? account}.conf`);
  const template = readFileSync(cluster.kubeconfigFor(KCM_USER), 'utf8');
  writeFileSync(kubeconfig, template.replace(cluster.tokenOf(KCM_USER), token.trim()));
  return kubeconfig;
}

/** Node's arguments for the pod's container. Only what a kubelet would mount is replaced. */
export async function containerOf(cluster: TestCluster, { metadata, spec }: Pod) {
  const { command, args = [], volumeMounts } = spec.containers[0]!;
  expect(command).toEqual(['ccm']);
  const mounted = await cluster.client.get(ConfigMap, {
    namespace,
    name: spec.volumes![0]!.configMap!.name!,
  });
  for (const [name, content] of Object.entries(mounted!.data!))
    writeFileSync(join(cluster.folder, `mounted-${name}`), content);
  const kubeconfig = await kubeconfigOf(cluster, spec.serviceAccountName!, metadata.name);
  const own = args.map((arg) =>
    arg.replace(`${volumeMounts![0]!.mountPath}/`, `${cluster.folder}/mounted-`),
  );
  return { kubeconfig, args: [ourBinary('ccm'), ...own, `--kubeconfig=${kubeconfig}`] };
}
