import { defineResource, type ObjectOf } from '@outtree/controller-framework';
import { z } from 'zod';

const name = z.string().min(1).max(253);
const status = z.object({ copies: z.array(z.string()), recorded: z.string() });

/** Keeps copies of a Secret of its own namespace in other namespaces. */
export const Replica = defineResource({
  group: 'replicator.example.com',
  kind: 'Replica',
  versions: {
    v1alpha1: {
      deprecated: true,
      spec: z.object({ secret: name, to: z.string().describe('Namespaces, with commas between') }),
      status,
    },
    v1: {
      storage: true,
      spec: z.object({ secretName: name, namespaces: z.array(name).max(100) }),
      status,
      columns: { Secret: '.spec.secretName' },
    },
  },
});

export type Replica = ObjectOf<typeof Replica>;
