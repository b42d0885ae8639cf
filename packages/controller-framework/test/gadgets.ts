import { z } from 'zod';
import { conversionWebhook, defineResource } from '../src/index.js';

export const Gadget = defineResource({
  group: 'example.com',
  kind: 'Gadget',
  versions: {
    v1alpha1: { spec: z.object({ range: z.string() }), status: z.object({ note: z.string() }) },
    v1: {
      storage: true,
      spec: z
        .object({ min: z.int(), max: z.int() })
        .refine(({ min, max }) => min <= max, 'min must not exceed max'),
      status: z.object({ note: z.string() }),
    },
  },
});

export const gadgetConversion = conversionWebhook(Gadget, {
  v1alpha1: {
    toHub({ spec }) {
      const [min, max] = spec.range.split('-').map(Number);
      if (min === undefined || max === undefined) throw new Error(`${spec.range} is no range`);
      return { spec: { min, max } };
    },
    fromHub: ({ spec }) => ({ spec: { range: `${spec.min}-${spec.max}` } }),
  },
});
