import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCloudConfig } from '../../config/cloud-config.js';
import { ClusterTags } from '../../tags.js';
import { PREFIX, SUFFIXES } from './annotations.js';
import { buildModel } from './model.js';

const PIECES =
  `, = * / . : - + true False 0 5 60 80 65536 1e3 99999999999999999999 web http HTTPS ssl
  tcp traffic-port sg-1a subnet-1a eipalloc-1a 10.0.0.1 10.0.0.0/8 ::/0 arn:aws:acm:x constructor
  __proto__ aws: kubernetes.io/cluster/demo preserve_client_ip.enabled`.split(/\s+/);
const KEYS = [
  ...SUFFIXES.map((suffix) => PREFIX + suffix),
  'service.beta.kubernetes.io/load-balancer-source-ranges',
];

const value = fc
  .array(
    fc.oneof(
      { weight: 9, arbitrary: fc.constantFrom(' ', '\r\n', ...PIECES) },
      { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 2 }) },
    ),
    { maxLength: 4 },
  )
  .map((pieces) => pieces.join(''));

test.each(['classic', 'nlb'])(
  'builds a sound %s model from any annotations, or names the bad one',
  (type) => {
    const context = {
      config: parseCloudConfig({ path: '', text: '' }),
      cluster: new ClusterTags('demo'),
      clusterName: 'kubernetes',
    };
    const outcomes = new Set<string>();
    const property = fc.property(
      fc.dictionary(fc.constantFrom(...KEYS), value, { maxKeys: 4 }),
      (given) => {
        const annotations = { ...given, [`${PREFIX}type`]: type };
        const service = {
          metadata: { namespace: 'default', name: 'web', uid: '0f3c2a1e', annotations },
          spec: { ports: [{ name: 'web', port: 80, nodePort: 30080 }] },
        };
        const model = buildModel(service, context);
        for (const fault of model.faults)
          expect(
            Object.keys(given).some((key) => fault.includes(key)),
            fault,
          ).toBe(true);
        JSON.stringify(model, (_key, part: unknown) => {
          expect(part).not.toBeNaN();
          return part;
        });
        outcomes.add(model.faults.length > 0 ? 'refused' : 'built');
      },
    );
    fc.assert(property, { seed: 1, numRuns: 2000 });
    expect(outcomes.size).toBe(2);
  },
);
