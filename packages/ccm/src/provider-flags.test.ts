import { flagValues, type ProviderDefinition } from '@outtree/cloud-provider-api';
import { runProgram } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { type CloudManagerOptions, cloudControllerManager } from './program.js';

const flags = {
  'sky-region': { help: 'Where it is.', default: 'north' },
  'sky-dry': { help: 'Whether it is dry.', default: false },
  'sky-size': {
    help: 'How large it is.',
    default: 3,
    validate: (size: number) => (size < 1 ? 'must be at least 1' : undefined),
  },
};

/** It ends the program with the values that it was given. */
const sky: ProviderDefinition = {
  name: 'sky',
  flags,
  create: (environment) =>
    Promise.reject(new Error(`got ${Object.values(flagValues(flags, environment)).join()}`)),
};
const plain = (name: string): ProviderDefinition => ({
  name,
  create: (environment) => Promise.reject(new Error(`got ${JSON.stringify(environment.flags)}`)),
});

async function run(line: string, options: Partial<CloudManagerOptions> = {}) {
  const providers = [sky, plain('sea')];
  const program = cloudControllerManager({ name: 'x', version: '1', providers, ...options });
  let output = '';
  const write = (text: string) => void (output += text);
  const { signal } = new AbortController();
  await runProgram(program, { args: line.split(' '), signal, stdout: write, stderr: write });
  return output;
}

it("shows a provider's flags in the help", async () => {
  expect(await run('--help')).toMatch(/--sky-region string.*\s+For sky: Where it is\..*north/);
});

it.each([
  ['sky', 'got north,false,3'],
  ['sky --sky-region=south --sky-dry --sky-size 5', 'got south,true,5'],
  ['sky --sky-size=0', /--sky-size.*0 must be at least 1/],
  ['sky --sky-size=big', /--sky-size.*not a number/],
  ['sea', 'got {}'],
  ['sea --sky-dry', '--sky-dry is only for --cloud-provider=sky'],
])('--cloud-provider=%s', async (line, expected) => {
  expect(await run(`--master=http://127.0.0.1:1 --cloud-provider=${line}`)).toMatch(expected);
});

it.each(['cluster-name', 'webhooks', 'sky-dry'])('refuses a second --%s', (name) => {
  const providers = [sky, { ...plain('sea'), flags: { [name]: { help: '', default: '' } } }];
  expect(() => cloudControllerManager({ name: 'x', version: '1', providers })).toThrow(
    `the provider sea declares --${name}, which is taken`,
  );
});

it.each([
  [{}, false],
  [{ providers: [sky, plain('aws')] }, true],
  [{ ebsCommands: true }, true],
  [{ providers: [plain('aws')], ebsCommands: false }, false],
])('offers the EBS commands only with AWS, or when told to: %j', async (options, isOffered) => {
  expect((await run('--help', options)).includes('EBS')).toBe(isOffered);
});
