import { join } from 'node:path';
import { stringify } from 'yaml';
import { ROOT } from '../packaging/workspace.js';
import { copyTo } from './build-image.js';
import type { RealNode } from './real-node.js';
import { KUBERNETES_VERSION } from './supplies/stand-ins.js';

export const POD_RANGE = '10.244.0.0/16';
export const SERVICE_RANGE = '10.96.0.0/12';
export const API_PORT = 6443;
/** Shorter than the default of 50 s, so that a check of a silent Node does not mostly wait. */
export const NODE_GRACE_SECONDS = 25;
/** Where the manual has `deploy/kubeadm` copied to. */
export const PATCHES = '/etc/kubernetes/outtree';

const apiVersion = 'kubeadm.k8s.io/v1beta4';
const nodeRegistration = { kubeletExtraArgs: [{ name: 'cloud-provider', value: 'external' }] };

const KUBELET = {
  apiVersion: 'kubelet.config.k8s.io/v1beta1',
  kind: 'KubeletConfiguration',
  serverTLSBootstrap: true,
  nodeLeaseDurationSeconds: 20,
  // It may touch neither the host's cgroups nor its sysctls, and the host's disk is not its concern.
  featureGates: { KubeletInUserNamespace: true },
  cgroupDriver: 'cgroupfs',
  cgroupsPerQOS: false,
  // kubeadm would drop an empty list.
  enforceNodeAllocatable: ['none'],
  failSwapOn: false,
  localStorageCapacityIsolation: false,
  imageGCHighThresholdPercent: 100,
  evictionHard: { 'nodefs.available': '0%', 'nodefs.inodesFree': '0%', 'imagefs.available': '0%' },
};

const KUBE_PROXY = {
  apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
  kind: 'KubeProxyConfiguration',
  // Zero leaves the host's sysctls alone.
  conntrack: { maxPerCore: 0, tcpEstablishedTimeout: '0s', tcpCloseWaitTimeout: '0s' },
};

async function kubeadm(node: RealNode, verb: string, documents: object[]): Promise<void> {
  await node.machine.write('/root/kubeadm.yaml', documents.map((d) => stringify(d)).join('---\n'));
  await node.machine.run('kubeadm "$1" --config=/root/kubeadm.yaml', [verb]);
}

/** Resolves to the administrator's kubeconfig. With `ours`, kcm is the static pod from the start. */
export async function initControlPlane(
  node: RealNode,
  { etcdUrl, ours }: { readonly etcdUrl: string; readonly ours: boolean },
): Promise<string> {
  const address = node.instance.privateIp;
  await copyTo(node.machine, join(ROOT, 'deploy/kubeadm'), PATCHES);
  await copyTo(node.machine, join(ROOT, 'deploy'), '/root/deploy');
  await kubeadm(node, 'init', [
    {
      apiVersion,
      kind: 'InitConfiguration',
      localAPIEndpoint: { advertiseAddress: address },
      nodeRegistration,
      skipPhases: ['preflight', 'addon/coredns'],
      patches: ours ? { directory: PATCHES } : undefined,
    },
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      kubernetesVersion: KUBERNETES_VERSION,
      // conda-forge's etcd lacks the flags and probes of kubeadm's own etcd pod.
      etcd: { external: { endpoints: [etcdUrl] } },
      networking: { podSubnet: POD_RANGE, serviceSubnet: SERVICE_RANGE },
      controllerManager: {
        extraArgs: [
          { name: 'cloud-provider', value: 'external' },
          { name: 'node-monitor-grace-period', value: `${NODE_GRACE_SECONDS}s` },
        ],
      },
    },
    KUBELET,
    KUBE_PROXY,
  ]);
  return node.machine.run(
    'install -D /etc/kubernetes/admin.conf ~/.kube/config; cat ~/.kube/config',
  );
}

/** Joins with a bootstrap token, so the controller manager has to sign for the Node's identity. */
export async function joinWorker(node: RealNode, controlPlane: RealNode): Promise<void> {
  const command = await controlPlane.machine.run('kubeadm token create --print-join-command');
  const [, apiServerEndpoint, token, hash] =
    /join (\S+) --token (\S+) --discovery-token-ca-cert-hash (\S+)/.exec(command) ?? [];
  await kubeadm(node, 'join', [
    {
      apiVersion,
      kind: 'JoinConfiguration',
      discovery: { bootstrapToken: { apiServerEndpoint, token, caCertHashes: [hash] } },
      nodeRegistration,
      skipPhases: ['preflight'],
    },
  ]);
}
