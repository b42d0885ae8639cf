import type { Discovery } from '../../client/discovery.js';
import { groupOf, type Kind, resourceName } from '../../kinds/kind.js';
import { groupBy } from '../../values/maps.js';
import { type Finding, orOk } from './findings.js';
import { rightsOf } from './needs.js';
import type { Participant } from './trial-setup.js';

const check = 'APIs';

/** Whether the API server has each kind that a controller waits for, and whether each API answers. */
export function checkApis(
  { kinds, unavailable }: Discovery,
  participants: readonly Participant[],
): Finding[] {
  const served = new Set(kinds.map(({ apiVersion, plural }) => `${apiVersion}/${plural}`));
  const isServed = ({ apiVersion, apiVersions = [apiVersion], plural }: Kind): boolean =>
    apiVersions.some((version) => served.has(`${version}/${plural}`));
  const awaited = participants.flatMap(({ descriptor: { name }, watched }) =>
    watched
      .filter(({ kind, ifServed }) => !ifServed && !isServed(kind))
      .map(({ kind }) => ({ name, kind })),
  );
  const missing = [...groupBy(awaited, ({ name }) => name)].map(([name, each]): Finding => {
    const resources = new Set(each.map(({ kind }) => resourceName(kind)));
    const versions = new Set(each.map(({ kind }) => `${kind.apiVersion}=true`));
    return {
      check,
      status: 'error',
      message: `${name} would wait for ${[...resources].join(', ')}, which the API server does not serve`,
      remedy: `give the API server the same feature gates and --runtime-config=${[...versions].join()}, or put -${name} in --controllers`,
    };
  });
  const broken = unavailable.flatMap((apiVersion): Finding[] => {
    const users = participants.filter((each) => uses(each, groupOf(apiVersion)));
    if (users.length === 0) return [];
    const apiService = apiVersion.split('/').reverse().join('.');
    return [
      {
        check,
        status: 'warning',
        message: `${apiVersion} is registered and does not answer, which hinders ${users.map(({ descriptor }) => descriptor.name).join(', ')}`,
        remedy: `mend the server that "kubectl describe apiservice ${apiService}" names, or delete that APIService if its server is gone for good`,
      },
    ];
  });
  return orOk([...missing, ...broken], check, 'every API that the controllers need is served');
}

function uses(participant: Participant, group: string): boolean {
  return rightsOf(participant).some(
    ({ on, subresource }) => on.group === group || (on.group === '*' && !subresource),
  );
}
