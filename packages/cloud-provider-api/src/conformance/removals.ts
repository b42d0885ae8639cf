// A host's brakes work only on the changes that say that they take something away.

import assert from 'node:assert/strict';
import type { CloudChange } from '../call.js';
import { ChangeHeldError } from '../errors.js';
import { addRoute } from './routes.js';
import { only, type Rule, rulesOf } from './rule.js';
import { deleting, edited, ensuring, portOf, serve, serviceOf } from './services.js';
import { expectEqual, type Request, type Trial } from './trial.js';

const isRemoval = ({ removes, action }: CloudChange): boolean => removes ?? action === 'delete';

async function expectRemoval(trial: Trial, request: Request, what: string): Promise<void> {
  const changes = await trial.changesOf(request);
  assert.ok(changes.some(isRemoval), `no change is marked as a removal when ${what}`);
  expectEqual(
    changes.filter(({ doubt }) => doubt),
    [],
    `it has doubts when ${what}`,
  );
}

export const removalRules: Rule[] = [
  ...only({ sparesBasic: true }, [
    ...rulesOf(['loadBalancers'], {
      async 'delete is marked as a removal'(trial) {
        await expectRemoval(trial, deleting(trial, (await serve(trial)).service), 'a Service goes');
      },
    }),
    ...rulesOf(['routes'], {
      async 'delete is marked as a removal'(trial) {
        const { route } = await addRoute(trial);
        await expectRemoval(
          trial,
          (call) => trial.use('routes').delete(route, call),
          'a route goes',
        );
      },
    }),
  ]),

  // `removes` is younger than some providers, so only a test cloud that asks for every rule gets this.
  ...only(
    { hook: 'ignoredFields' },
    rulesOf(['loadBalancers'], {
      async 'the loss of a port or a Node is marked as a removal, and a new Node is not'(trial) {
        const second = await trial.cloud.startMachine();
        const { ports = [] } = serviceOf(trial).spec ?? {};
        const twoPorts = edited(serviceOf(trial), { ports: [...ports, portOf(443, 30_443)] });
        const { service, nodes } = await serve(trial, twoPorts);
        const joining = await trial.changesOf(ensuring(trial, service, [...nodes, second]));
        expectEqual(joining.filter(isRemoval), [], 'a new Node counts as a removal');
        await expectRemoval(trial, ensuring(trial, service, nodes), 'a Node goes');
        await expectRemoval(
          trial,
          ensuring(trial, edited(service, { ports }), nodes),
          'a port goes',
        );
      },
    }),
  ),

  ...only(
    { appliesTo: (trial) => trial.use('loadBalancers').statesDoubts === true },
    rulesOf(['loadBalancers'], {
      async 'a backend that someone else added is doubted, and its hold stops nothing else'(trial) {
        const [stranger, joining] = [
          await trial.cloud.startMachine(),
          await trial.cloud.startMachine(),
        ];
        const { service, nodes } = await serve(trial);
        const other = await trial.anotherProcess();
        await other.complete(ensuring(other, service, [...nodes, stranger, joining]));
        const expected = await trial.cloud.snapshot();
        await other.complete(ensuring(other, service, [...nodes, stranger]));
        const holding = trial.callWith({
          onChange({ doubt }) {
            if (doubt) throw new ChangeHeldError(doubt);
          },
        });
        await trial.complete(ensuring(trial, service, [...nodes, joining]), holding);
        await trial.expectSnapshot(
          expected,
          'the stranger should have stayed, and the Node joined',
        );
      },
    }),
  ),
];
