import { setTimeout as sleep } from 'node:timers/promises';
import type { AwsCluster, TestAws } from '../aws/index.js';
import { Machine, type Site } from './machine.js';
import { run } from './run.js';

/** The first address of the private subnet that `createCluster` makes. */
export const GATEWAY = '10.0.100.1';
const ROUTE_CHECK_MS = 1000;

const SET_UP = `ip link set lo up
ip address add ${GATEWAY}/24 dev vpc
echo 1 > /proc/sys/net/ipv4/ip_forward
echo 0 | tee /proc/sys/net/ipv4/conf/{all,vpc}/send_redirects`;

/** What the Nodes will need of the kernel, each with a command that fails without it. */
const KERNEL_FEATURES = {
  bridges: 'ip link add vpc up type bridge',
  'veth devices': 'ip link add trial type veth; ip link delete trial',
  nftables: 'iptables --table=nat --list-rules',
  'overlayfs in the temporary folder (set TMPDIR to another)':
    'cd /tmp; mkdir a b c; mount -t overlay -o lowerdir=a,upperdir=b,workdir=c none /mnt/host',
};

/** The network between the machines: a bridge with no way out, and a router on it. */
export class Vpc {
  readonly router: Machine;

  private constructor(router: Machine) {
    this.router = router;
  }

  static async start(site: Site): Promise<Vpc> {
    const router = await Machine.create(site, 'router');
    await router.powerOn({ ownNetwork: false });
    for (const [feature, trial] of Object.entries(KERNEL_FEATURES)) {
      await router.run(trial).catch((cause: unknown) => {
        throw new Error(`this host does not give a user namespace ${feature}`, { cause });
      });
    }
    await router.run(SET_UP);
    return new Vpc(router);
  }

  async plugIn(machine: Machine, address: string): Promise<void> {
    // It stays among the host's processes, where the machine's ID means something.
    const onRouter = this.router.enter.filter((word) => word !== '--pid');
    const cable = ['type', 'veth', 'peer', 'name', 'eth0', 'netns', String(machine.pid)];
    await run([...onRouter, 'ip', 'link', 'add', 'master', 'vpc', 'up', ...cable]);
    await machine.run(
      `ip link set lo up; ip link set eth0 up; ip address add "$1/24" dev eth0
      ip route add default via ${GATEWAY}
      echo 1 > /proc/sys/net/ipv4/ip_forward`,
      [address],
    );
  }

  async route(range: string, via: string): Promise<void> {
    await this.router.run('ip route replace "$1" via "$2"', [range, via]);
  }

  /** Makes the routes of moto's table real, so that pods reach each other only by ccm's work. */
  async followRouteTable(
    { ec2 }: TestAws,
    { routeTableId }: AwsCluster,
    addressOf: (instanceId: string) => string | undefined,
  ): Promise<never> {
    for (let real = new Map<string, string>(); ;) {
      const { RouteTables } = await ec2.describeRouteTables({ RouteTableIds: [routeTableId] });
      const wanted = new Map<string, string>();
      for (const { DestinationCidrBlock, InstanceId = '' } of RouteTables?.[0]?.Routes ?? []) {
        const address = addressOf(InstanceId);
        if (DestinationCidrBlock && address) wanted.set(DestinationCidrBlock, address);
      }
      for (const [range, via] of wanted) if (real.get(range) !== via) await this.route(range, via);
      for (const range of real.keys())
        if (!wanted.has(range)) await this.router.run('ip route delete "$1"', [range]);
      real = wanted;
      await sleep(ROUTE_CHECK_MS);
    }
  }
}
