// Pure: what a new operator is called, and what its files hold.

import { checkOperatorName } from '../../program/operator-name.js';
import { crdOf } from '../../resources/crd.js';
import { messageOf, UsageError } from '../../support/errors.js';

/** The names that the template's files use. */
const SAMPLE = { name: 'my-operator', kind: 'Greeting', group: 'example.com' };

const TOOLS = { '@types/node': '20', esbuild: '0.28', typescript: '6', vitest: '4' };

export type Names = typeof SAMPLE;

/** `resource` is a kind and its group, such as `Website.example.com`. */
export function namesOf(folder: string, resource = `${SAMPLE.kind}.${SAMPLE.group}`): Names {
  const [kind = '', ...domain] = resource.split('.');
  const group = domain.join('.');
  const name = folder.toLowerCase().replace(/[^a-z\d]+/g, '-');
  try {
    checkOperatorName(name);
    crdOf({ group, kind, versions: { v1: {} } });
  } catch (cause) {
    throw new UsageError(messageOf(cause), { cause });
  }
  // The template imports that one.
  if (kind === 'ConfigMap') throw new UsageError(`${kind} is a built-in kind; choose another`);
  return { name, kind, group };
}

export function renamed(template: string, { name, kind, group }: Names): string {
  const names = new Map([
    [SAMPLE.name, name],
    [SAMPLE.kind, kind],
    [SAMPLE.group, group],
  ]);
  return template.replace(/my-operator|Greeting|example\.com/g, (word) => names.get(word) ?? word);
}

/** These files are not in the template, because npm or an editor would act on them there. */
export const SETTINGS: Readonly<Record<string, string>> = {
  '.gitignore': 'dist\nnode_modules\n',
  'tsconfig.json': json({
    compilerOptions: {
      target: 'ES2023',
      module: 'NodeNext',
      types: ['node'],
      strict: true,
      noUncheckedIndexedAccess: true,
      skipLibCheck: true,
      noEmit: true,
    },
  }),
};

export function packageJsonOf({ name }: Names, framework: string): string {
  return json({
    name,
    private: true,
    type: 'module',
    scripts: { build: 'tsc && node build.mjs', test: 'vitest run' },
    dependencies: { '@outtree/controller-framework': framework, zod: '4' },
    devDependencies: TOOLS,
  });
}

function json(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}
