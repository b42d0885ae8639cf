import { expect, test } from 'vitest';
import { subnet } from '../../../test/samples.js';
import { dependenciesOf } from './dependencies.js';

const inSubnets = (...ids: string[]) => ids.map((SubnetId) => ({ SubnetId }));

const listed = {
  classic: [{ LoadBalancerName: 'elb', SecurityGroups: ['sg-1'] }],
  network: [
    {
      LoadBalancerName: 'nlb',
      LoadBalancerArn: 'arn:nlb',
      AvailabilityZones: inSubnets('a', 'v6'),
    },
    { LoadBalancerName: 'new', LoadBalancerArn: 'arn:new', SecurityGroups: ['sg-2'] },
  ],
  targetGroups: [
    { LoadBalancerArns: ['arn:nlb'], Port: 30080, HealthCheckPort: 'traffic-port' },
    { LoadBalancerArns: ['arn:nlb'], Port: 30081, HealthCheckPort: '10256' },
    { LoadBalancerArns: ['arn:new'], Port: 30082 },
    { Port: 30083 },
  ],
  subnets: [
    subnet('a', { cidr: '10.0.1.0/24' }),
    subnet('b', { cidr: '10.0.2.0/24' }),
    subnet('v6'),
  ],
};
const PROBES = ['tcp 30080 from 10.0.1.0/24', 'tcp 10256 from 10.0.1.0/24'];

test.each([
  [[], ['elb', 'nlb', 'new'], ['sg-1', 'sg-2'], PROBES],
  [['elb'], ['nlb', 'new'], ['sg-2'], PROBES],
  [['nlb', 'new'], ['elb'], ['sg-1'], []],
])('what the load balancers other than %j depend on', (except, names, groupIds, probes) => {
  expect(dependenciesOf(listed, except)).toEqual({
    loadBalancers: new Set(names),
    groupIds: new Set(groupIds),
    probes: new Set(probes),
  });
});
