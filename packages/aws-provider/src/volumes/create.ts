import { createHash } from 'node:crypto';
import { CreateVolumeCommand, type CreateVolumeRequest } from '@aws-sdk/client-ec2';
import {
  type Call,
  CloudError,
  InvalidRequestError,
  type Volume,
  type VolumeRequest,
} from '@outtree/cloud-provider-api';
import type { Cloud } from '../cloud.js';
import { type Tags, toAwsTags } from '../tags.js';
import { type Disk, explainRefusal, findDisk, isGone, listDisks, toVolume } from './disk.js';
import { checkKey } from './keys.js';
import { checkSize, volumeSettings } from './parameters.js';
import { whenSettled, whenVisible } from './poll.js';

const NAME_TAG = 'kubernetes.io/created-for/pv/name';
const MAX_TAG_LENGTH = 255;

/** How many volumes of one name may have come and gone while EC2 remembers their tokens. */
const MAX_TOKENS = 50;

/** A repeat finds the first volume by its tag or, while EC2 does not list it yet, by its token. */
export async function createVolume(
  cloud: Cloud,
  request: VolumeRequest,
  call: Call,
): Promise<Volume> {
  const { name, sizeGiB, zone } = request;
  checkSize(sizeGiB);
  const settings = volumeSettings(request.parameters ?? {}, sizeGiB);
  const tags = tagsFor(cloud, request);

  let id = await findEarlier(cloud, request, call);
  if (id === undefined) {
    if (settings.KmsKeyId) await checkKey(cloud, settings.KmsKeyId, call);
    const input = { ...settings, AvailabilityZone: zone, Size: sizeGiB };
    id = await requestVolume(cloud, request, input, tags, call);
  }
  if (id === undefined) return { id: `(new volume ${name})`, sizeGiB, zone, attachments: [] };
  return toVolume(await whenCreated(cloud, id, call));
}

function tagsFor({ cluster, clusterName }: Cloud, { name, tags = {} }: VolumeRequest): Tags {
  if (name === '' || name.length > MAX_TAG_LENGTH) {
    throw new InvalidRequestError(`a volume's name must have 1 to ${MAX_TAG_LENGTH} characters`);
  }
  return new Map([
    ['Name', `${clusterName}-dynamic-${name}`.slice(-MAX_TAG_LENGTH)],
    // Sorted, because EC2 compares the requests that share a token.
    ...Object.entries(tags).sort(([a], [b]) => (a < b ? -1 : 1)),
    [NAME_TAG, name],
    ...cluster.owned,
  ]);
}

async function findEarlier(
  cloud: Cloud,
  { name, sizeGiB, zone }: VolumeRequest,
  call: Call,
): Promise<string | undefined> {
  const named = await listDisks(cloud, { [`tag:${NAME_TAG}`]: name }, call);
  const [disk, ...others] = named.filter(({ tags }) => cloud.cluster.owns(tags));
  if (!disk) return undefined;
  if (others.length > 0) {
    const ids = [disk, ...others].map(({ id }) => id).join(', ');
    throw new CloudError(`volumes ${ids} all have the tag ${NAME_TAG}=${name}; keep it on one`);
  }
  if (disk.zone === zone && disk.sizeGiB >= sizeGiB) return disk.id;
  throw new InvalidRequestError(
    `volume ${name} exists as ${disk.id}, with ${disk.sizeGiB} GiB in ${disk.zone}; use another name`,
  );
}

/** Resolves to the volume's ID, unless the host only listed the change. */
async function requestVolume(
  cloud: Cloud,
  request: VolumeRequest,
  input: CreateVolumeRequest,
  tags: Tags,
  call: Call,
): Promise<string | undefined> {
  const { name } = request;
  const TagSpecifications = [{ ResourceType: 'volume' as const, Tags: toAwsTags(tags) }];
  const after = { ...input, tags: Object.fromEntries(tags) };

  for (let spent = 0; spent < MAX_TOKENS; spent++) {
    const ClientToken = createHash('sha256')
      .update(JSON.stringify([cloud.cluster.id, name, spent]))
      .digest('hex');
    const { performed, reply } = await cloud.clients.ec2
      .change(
        call,
        { action: 'create', resource: 'volume', name, after },
        new CreateVolumeCommand({ ...input, TagSpecifications, ClientToken }),
        ['IdempotentParameterMismatch'],
      )
      .catch(explainRefusal);
    if (!performed) return undefined;
    if (reply && !isGone(reply)) return reply.VolumeId;
    if (spent > 0) continue;
    // The token's volume is either gone, or was asked for in other words and is not listed yet.
    const earlier = await whenVisible(cloud, call, () => findEarlier(cloud, request, call));
    if (earlier) return earlier;
  }
  throw new CloudError(`${MAX_TOKENS} volumes named ${name} have come and gone; use another name`);
}

function whenCreated(cloud: Cloud, id: string, call: Call): Promise<Disk> {
  return whenSettled(cloud, call, `volume ${id} is still being created`, async () => {
    const disk = await whenVisible(cloud, call, () => findDisk(cloud, id, call));
    if (!disk) {
      throw new CloudError(
        `EC2 accepted volume ${id} and then dropped it; if it was to be encrypted, allow this role to use the KMS key`,
      );
    }
    if (disk.state === 'error') throw new CloudError(`volume ${id} has failed; delete it`);
    return disk.state === 'creating' ? undefined : disk;
  });
}
