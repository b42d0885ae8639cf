import { randomBytes } from 'node:crypto';
import type { LaunchedInstance } from '../aws/index.js';
import { Machine, type Site } from './machine.js';
import type { Registry } from './registry.js';
import { PAUSE_IMAGE } from './supplies/stand-ins.js';
import type { Vpc } from './vpc.js';

/** It makes no cgroup, and asks for nothing else that only the host's root may. */
const CONTAINERD = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${PAUSE_IMAGE}"
  disable_cgroup = true
  disable_apparmor = true
  disable_hugetlb_controller = true
  restrict_oom_score_adj = true
  registry.config_path = "/etc/containerd/certs.d"
  cni.bin_dir = "/usr/lib/cni"
  cni.conf_template = "/etc/cni/template"
`;

/** containerd fills in the range that the controller manager gives the Node. */
const POD_NETWORK = {
  cniVersion: '0.4.0',
  name: 'pods',
  plugins: [
    {
      type: 'bridge',
      isDefaultGateway: true,
      hairpinMode: true,
      ipam: { type: 'host-local', dataDir: '/run/ipam', subnet: '{{.PodCIDR}}' },
    },
  ],
};

/** As under kubeadm's systemd unit, it is started again until kubeadm has written its files. */
const KUBELET = `while sleep 0.5; do
  [ -e /var/lib/kubelet/config.yaml ] && . /var/lib/kubelet/kubeadm-flags.env &&
    kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \
      --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf $KUBELET_KUBEADM_ARGS
done`;

interface Surroundings {
  readonly site: Site;
  readonly vpc: Vpc;
  readonly registry: Registry;
}

/** A machine with containerd and a kubelet, which is one of moto's instances. */
export class RealNode {
  readonly machine: Machine;
  readonly instance: LaunchedInstance;
  readonly #vpc: Vpc;

  private constructor(machine: Machine, instance: LaunchedInstance, vpc: Vpc) {
    this.machine = machine;
    this.instance = instance;
    this.#vpc = vpc;
  }

  static async start(
    name: string,
    instance: LaunchedInstance,
    surroundings: Surroundings,
  ): Promise<RealNode> {
    const { site, vpc, registry } = surroundings;
    const node = new RealNode(await Machine.create(site, name), instance, vpc);
    const mirror = `http://${registry.address}`;
    await node.powerOn({
      '/etc/machine-id': randomBytes(16).toString('hex'),
      '/etc/hosts': `127.0.0.1 localhost\n${instance.privateIp} ${node.name}\n`,
      '/etc/resolv.conf': '',
      '/etc/containerd/config.toml': CONTAINERD,
      '/etc/containerd/certs.d/_default/hosts.toml': `server = "${mirror}"\n[host."${mirror}"]\n`,
      '/etc/cni/template': JSON.stringify(POD_NETWORK),
    });
    return node;
  }

  /** The name of its Node object. */
  get name(): string {
    return this.instance.privateDnsName;
  }

  async powerOn(newFiles: Readonly<Record<string, string>> = {}): Promise<void> {
    const { machine, instance } = this;
    await machine.powerOn({ ownNetwork: true });
    await this.#vpc.plugIn(machine, instance.privateIp);
    for (const [path, content] of Object.entries(newFiles)) await machine.write(path, content);
    await machine.run(
      'hostname "$1"; mkdir -p /lib/modules; rm -df /var/run; ln -s /run /var/run',
      [this.name],
    );
    machine.serve('containerd', 'exec containerd');
    machine.serve('kubelet', KUBELET);
  }
}
