import fc from 'fast-check';
import { expect, it } from 'vitest';
import { shareParts } from './sharing.js';

it('shares the parts that are equal', () => {
  const model = { name: 'a', labels: { app: 'web' }, ports: [{ port: 1 }, { port: 2 }] };
  const shared = shareParts({ name: 'b', labels: { app: 'web' }, ports: [{ port: 1 }] }, model);
  expect([
    shared.labels === model.labels,
    shared.ports[0] === model.ports[0],
    shared.ports === model.ports,
  ]).toEqual([true, true, false]);
});

it('changes the meaning of neither value', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, '0'),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('0', 'a', '__proto__'), tie('value')),
    ),
  }));
  const text = value.map((each) => JSON.stringify(each));
  fc.assert(
    fc.property(text, text, (fresh, modelText) => {
      const model: unknown = JSON.parse(modelText);
      expect([shareParts(JSON.parse(fresh), model), model]).toEqual([
        JSON.parse(fresh),
        JSON.parse(modelText),
      ]);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

it('gives up on parts that are nested very deep', () => {
  const text = `{"near":[1],"far":${'{"a":['.repeat(10_000)}${']}'.repeat(10_000)}}`;
  const [fresh, model] = [text, text].map((each) => JSON.parse(each) as Record<string, unknown>);
  const shared = shareParts(fresh, model);
  expect([shared?.near === model?.near, shared?.far === model?.far]).toEqual([true, false]);
});

it('lets no edit of one value reach another', () => {
  const parse = (name: string) => ({ name, labels: { app: 'web' }, ports: [{ port: 1 }] });
  const [first, previous] = [parse('a'), parse('b')];
  const second = shareParts(shareParts(parse('b'), previous), first);
  const third = shareParts(parse('c'), second);
  for (const { labels, ports } of [second, third]) {
    expect(() => (labels.app = 'db')).toThrow(TypeError);
    expect(() => ports.pop()).toThrow(TypeError);
    expect(() => ports.forEach((each) => each.port++)).toThrow(TypeError);
  }
  expect([first, second, third]).toEqual(['a', 'b', 'c'].map(parse));
});
