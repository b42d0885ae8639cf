import { chmodSync, renameSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import {
  type handleUnaryCall,
  Server,
  ServerCredentials,
  type ServiceDefinition,
} from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { messageOf } from '@outtree/controller-framework';
import { CSI_DRIVER, CSI_ZONE_KEY } from '@outtree/csi-migration';
import type { TestAws } from '../aws/index.js';
import { SHARED } from './machine.js';
import type { RealNode } from './real-node.js';

const SOCKET = `/var/lib/kubelet/plugins_registry/${CSI_DRIVER}.sock`;
const SERVICES = loadSync(
  ['csi.proto', 'registration.proto'].map((name) =>
    fileURLToPath(new URL(`../../protocols/${name}`, import.meta.url)),
  ),
);

interface Request {
  readonly volumeId: string;
  readonly targetPath: string;
}
type Methods = Record<string, (request: Request) => object | Promise<object>>;

/**
 * A stand-in for the part of the EBS CSI driver that a kubelet talks to. A volume is a folder that
 * all machines share, and it is mounted only on the instance that EC2 has it attached to.
 */
export async function serveEbsNodePlugin(node: RealNode, { ec2 }: TestAws): Promise<void> {
  const { machine, instance } = node;
  const server = new Server();
  addService(server, 'pluginregistration.Registration', {
    GetInfo: () => ({ type: 'CSIPlugin', name: CSI_DRIVER, supportedVersions: ['1.0.0'] }),
    NotifyRegistrationStatus: () => ({}),
  });
  addService(server, 'csi.v1.Node', {
    NodeGetCapabilities: () => ({}),
    NodeGetInfo: () => ({
      nodeId: instance.id,
      accessibleTopology: { segments: { [CSI_ZONE_KEY]: instance.zone } },
    }),
    async NodePublishVolume({ volumeId, targetPath }) {
      const { Volumes } = await ec2.describeVolumes({ VolumeIds: [volumeId] });
      if (Volumes?.[0]?.Attachments?.[0]?.InstanceId !== instance.id)
        throw new Error(`${volumeId} is not attached to ${instance.id}`);
      await machine.run('mkdir -p "$1" "$2"; mountpoint --quiet "$2" || mount --bind "$1" "$2"', [
        `${SHARED}/${volumeId}`,
        targetPath,
      ]);
      return {};
    },
    async NodeUnpublishVolume({ targetPath }) {
      await machine.run('! mountpoint --quiet "$1" || umount "$1"; rm -df "$1"', [targetPath]);
      return {};
    },
  });

  // The kubelet must not find the socket before it may open it.
  const unseen = machine.hostPath('/var/lib/ebs.sock');
  await machine.run('mkdir -p "${1%/*}"', [SOCKET]);
  await promisify(server.bindAsync.bind(server))(
    `unix:${unseen}`,
    ServerCredentials.createInsecure(),
  );
  chmodSync(unseen, 0o666);
  renameSync(unseen, machine.hostPath(SOCKET));
}

function addService(server: Server, name: string, methods: Methods): void {
  const handlers = Object.entries(methods).map(([method, answer]) => {
    const handle: handleUnaryCall<Request, object> = ({ request }, reply) => {
      Promise.resolve(answer(request)).then(
        (value) => reply(null, value),
        (error: unknown) => reply({ details: messageOf(error) }),
      );
    };
    return [method, handle] as const;
  });
  server.addService(SERVICES[name] as ServiceDefinition, Object.fromEntries(handlers));
}
