import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { sampleInstruments } from '../../test/sample-instruments.js';
import { ApiError, TransportError } from '../client/errors.js';
import type { Premise } from '../client/writes.js';
import { HeldChange } from '../support/errors.js';
import { Gate, Outdated } from './gate.js';

const change = { action: 'delete', resource: 'Pod', name: 'a' } as const;
const held = new HeldChange('held');

/** A gate whose links note each step, and throw what `faults` has for it. */
function setUp(faults: Record<string, Error> = {}, { plans = false, aborted = false } = {}) {
  const steps: string[] = [];
  const step = (name: string) => {
    steps.push(name);
    if (faults[name]) throw faults[name];
  };
  const sink = {
    list: () => step('list'),
    pass: () => Promise.resolve(void steps.push('sink')),
  };
  const gate = new Gate({
    brake: {
      apply() {
        step('brake');
        return () => step('give back');
      },
      settle: () => step('settle'),
    },
    sink: plans ? sink : undefined,
    signal: aborted ? AbortSignal.abort(new Error('aborted')) : new AbortController().signal,
    assertAllowed: () => step('fence'),
    record: (_proposal, _log, outcome) => step(`record${outcome ? ` ${outcome}` : ''}`),
    log: sampleInstruments().log,
  });
  const premise = (holds: boolean) => () =>
    Promise.resolve('confirm')
      .then(step)
      .then(() => holds);
  const pass = (provided?: Premise, prepare?: () => Promise<void>) =>
    gate.pass({
      change,
      why: { reason: 'Any', provided },
      live: {} as never,
      prepare,
      send: () =>
        nextTurn('send')
          .then(step)
          .then(() => 'sent'),
    });
  return { gate, steps, step, premise, pass };
}

it('confirms, brakes, fences, sends and records, in that order', async () => {
  const { gate, steps, premise, pass } = setUp();
  expect(await gate.during(() => pass(premise(true)))).toBe('sent');
  expect(steps.join()).toBe('confirm,brake,fence,send,record,settle');
});

it('hands a change to the sink in place of sending it', async () => {
  const { gate, steps, premise, pass } = setUp({}, { plans: true });
  expect(await gate.during(() => pass(premise(true)))).toBeUndefined();
  expect(steps.join()).toBe('confirm,brake,sink,settle');
});

it.each([
  ['confirm', new Error('no answer'), 'confirm'],
  ['brake', held, 'confirm,brake,settle'],
  ['fence', new Error('not leading'), 'confirm,brake,fence,give back'],
  ['send', new ApiError(403, {}), 'confirm,brake,fence,send,give back'],
  ['send', new TransportError('lost'), 'confirm,brake,fence,send,record unknown'],
])('stops when %s throws %s', async (link, error, expected) => {
  const { gate, steps, premise, pass } = setUp({ [link]: error });
  await expect(gate.during(() => pass(premise(true)))).rejects.toBe(error);
  expect(steps.join()).toBe(expected);
});

it('sends nothing once the reconcile is aborted', async () => {
  const { steps, pass } = setUp({}, { aborted: true });
  await expect(pass()).rejects.toThrow('aborted');
  expect(steps).toEqual([]);
});

it('asks a premise once for all the changes that share it', async () => {
  const { steps, premise, pass } = setUp();
  const shared = premise(true);
  await Promise.all([pass(shared), pass(shared), pass(premise(true))]);
  expect(steps.filter((step) => step === 'confirm')).toHaveLength(2);
});

it.each([
  ['goes on', () => undefined],
  ['meets a hold', () => Promise.reject(held)],
])('fails a reconcile whose premise is false, although it catches that and %s', async (_, end) => {
  const { gate, steps, premise, pass } = setUp();
  const reconcile = async () => {
    expect(gate.isOverruled).toBe(false);
    await pass(premise(false)).catch(() => undefined);
    await pass().catch(() => undefined);
    gate.overrule(new Error('a later cause'));
    return end();
  };
  await expect(gate.during(reconcile)).rejects.toBeInstanceOf(Outdated);
  expect([steps, gate.isOverruled]).toEqual([['confirm'], true]);
});

it('ends a reconcile after the changes that it left behind, and refuses later ones', async () => {
  const { gate, steps, pass } = setUp();
  await gate.during(() => void pass());
  await expect(pass()).rejects.toThrow('the reconcile has ended');
  expect(steps.join()).toBe('brake,fence,send,record,settle');
});

it.each([
  [false, 'brake,fence,record'],
  [true, 'brake,list'],
])('takes an announced change, with a sink: %s', (plans, expected) => {
  const { gate, steps } = setUp({}, { plans });
  gate.announce(change);
  expect(steps.join()).toBe(expected);
});

it.each([
  [{}, 'brake,prepare,fence,send,record'],
  [{ brake: held }, 'brake'],
  [{ prepare: new Error('refused') }, 'brake,prepare,give back'],
])('prepares only a change that is admitted, with the faults %j', async (faults, expected) => {
  const { steps, step, pass } = setUp(faults);
  const result = await pass(undefined, () => nextTurn('prepare').then(step)).catch(
    (e: unknown) => e,
  );
  expect([result, steps.join()]).toEqual([Object.values(faults)[0] ?? 'sent', expected]);
});
