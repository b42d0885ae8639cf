import { expect, test } from 'vitest';
import { network } from '../../../test/samples.js';
import {
  classicGroupName,
  LOAD_BALANCER_NAME,
  loadBalancerName,
  namePrefix,
  networkGroupName,
} from './names.js';

const web = { namespace: 'default', name: 'web-app', uid: '0f3c2a1e-5b7d-4c9e-8a10-123456789abc' };
const NAME = 'a0f3c2a1e5b7d4c9e8a10123456789ab';

test("gives upstream's names", () => {
  expect(loadBalancerName(web)).toBe(NAME);
  expect(network().listeners[0]!.targetGroup.name).toBe('k8s-default-webapp-5a8c7ab6da');
  expect(classicGroupName(web)).toEqual({
    name: `k8s-elb-${NAME}`,
    description: `Security group for Kubernetes ELB ${NAME} (default/web-app)`,
  });
  expect(networkGroupName(web, 'kubernetes')).toEqual({
    name: 'k8s-default-webapp-391f0c012a',
    description: '[k8s] Managed SecurityGroup for LoadBalancer',
  });
});

test('keeps eight letters or digits of each name', () => {
  const long = { ...web, namespace: 'kube-system', name: 'a-1-b-2-c-3-d-4-e' };
  expect(namePrefix(long)).toBe('k8s-kubesyst-a1b2c3d4-');
});

test.each([
  [NAME, true],
  [`x${NAME}`, false],
  [`${NAME}0`, false],
  [NAME.slice(0, -1), false],
])("%s is the name of a Service's load balancer: %s", (name, matches) => {
  expect(LOAD_BALANCER_NAME.test(name)).toBe(matches);
});
