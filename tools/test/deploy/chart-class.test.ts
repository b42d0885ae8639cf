import { expect, test } from 'vitest';
import { objectsIn, ofKind, render } from './tools.js';

const CLASS = 'services.example.com/Internal_Balancers';
/** ccm's own tests expect the same name. */
const LEASE = 'cloud-controller-manager-services-example-com-int-4733e739';
const EXTRAS =
  '--set=volumeLabels=true,migrate.enabled=true,ebsCsiController.podDisruptionBudget=true';
const SECOND = `--set=loadBalancerClass=${CLASS},port=10268`;

test("a class's manager and its Job share no object with the other manager and its Job", async () => {
  const releases = [[], ['--set=mode=doctor'], [SECOND], [SECOND, '--set=mode=doctor']];
  const rendered = await Promise.all(releases.map((args) => render(EXTRAS, ...args)));
  const objects = rendered.flatMap(objectsIn);
  const names = objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
  expect(names).toEqual([...new Set(names)]);
  expect(objects.filter(({ metadata }) => metadata.name.length > 63)).toEqual([]);

  const second = rendered[2]!;
  expect(second).not.toMatch(/outtree-ccm$/m);
  const { args } = ofKind(second, 'Deployment')[0]!.spec.template.spec!.containers[0]!;
  expect(args?.slice(2)).toEqual(['--secure-port=10268', `--load-balancer-class=${CLASS}`]);
  expect(ofKind(second, 'Role')[0]).toHaveProperty('rules.1.resourceNames', [LEASE]);
  expect(ofKind(second, 'ClusterRole')[0]).toHaveProperty('rules.0.verbs', [
    'get',
    'list',
    'watch',
  ]);
});

test.each([
  ['loadBalancerClass=a b,port=10268', 'loadBalancerClass'],
  ['loadBalancerClass=a', 'needs another port'],
])('the chart refuses the values %s', async (values, cause) => {
  await expect(render(`--set=${values}`)).rejects.toThrow(cause);
});
