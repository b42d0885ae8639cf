import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findMotoPython } from '../programs.js';
import { AwsError, type AwsService, type Layer, type Params, structures } from './protocol.js';

interface Member {
  readonly shape: string;
  readonly locationName?: string;
  readonly queryName?: string;
}

interface Shape {
  readonly type: string;
  readonly members?: Readonly<Record<string, Member>>;
  readonly required?: readonly string[];
  readonly member?: Member;
  readonly min?: number;
  readonly max?: number;
  readonly pattern?: string;
  readonly enum?: readonly string[];
}

interface Model {
  readonly operations: Readonly<Record<string, { readonly input?: Member }>>;
  readonly shapes: Readonly<Record<string, Shape>>;
}

export type Models = Partial<Record<AwsService, Model>>;

const PRINT_MODELS = `
import json, botocore.loaders
load = botocore.loaders.Loader().load_service_model
print(json.dumps({name: load(name, 'service-2') for name in ('ec2', 'elb', 'elbv2')}))`;

let loading: Promise<Models> | undefined;

/** AWS's API models, from the botocore that moto runs on. */
export function loadModels(): Promise<Models> {
  return (loading ??= findMotoPython()
    .then((python) => promisify(execFile)(python, ['-c', PRINT_MODELS], { maxBuffer: Infinity }))
    .then(({ stdout }) => JSON.parse(stdout) as Models));
}

/** Refuses a request that lacks a member or breaks a length, range, pattern or enum. */
export function modelConstraints(models: Models): Layer {
  return (request, next) => {
    const { service, action, params } = request;
    const model = models[service];
    const input = model?.operations[action]?.input;
    if (input) check({ model, isEc2: service === 'ec2' }, input, params, '');
    return next(request);
  };
}

interface Api {
  readonly model: Model;
  readonly isEc2: boolean;
}

/** `value` has the parameters below `path`, and a plain value has the empty key. */
function check(api: Api, { shape: name }: Member, value: Params, path: string): void {
  const shape = api.model.shapes[name];
  if (!shape) return;
  const refuse = (constraint: string): AwsError =>
    new AwsError(
      api.isEc2 ? 'InvalidParameterValue' : 'ValidationError',
      `Value ${value[''] === undefined ? '' : `'${value['']}' `}at '${path.slice(1)}' failed to satisfy constraint: ${constraint}`,
    );
  const requireBounds = (what: string, size: number): void => {
    const { min = -Infinity, max = Infinity } = shape;
    if (size < min) throw refuse(`Member must have ${what} greater than or equal to ${min}`);
    if (size > max) throw refuse(`Member must have ${what} less than or equal to ${max}`);
  };
  const text = value[''] ?? '';

  if (shape.members) checkMembers(api, shape, value, path);
  else if (shape.member) {
    const items = api.isEc2 ? indexed(value) : structures(value, 'member');
    requireBounds('length', items.length);
    for (const [index, item] of items.entries()) {
      check(api, shape.member, item, `${path}.${index + 1}`);
    }
  } else if (shape.type === 'integer' || shape.type === 'long') {
    const fits = shape.type === 'long' || Math.abs(Number(text)) < 2 ** 31;
    if (!/^-?\d+$/.test(text) || !fits) throw refuse('Member must be an integer');
    requireBounds('value', Number(text));
  } else if (shape.type === 'string') {
    requireBounds('length', Array.from(text).length);
    if (shape.enum && !shape.enum.includes(text))
      throw refuse('Member must satisfy enum value set');
    if (shape.pattern && !new RegExp(shape.pattern, 'u').test(text)) {
      throw refuse(`Member must satisfy regular expression pattern: ${shape.pattern}`);
    }
  }
}

function checkMembers(
  api: Api,
  { members = {}, required }: Shape,
  value: Params,
  path: string,
): void {
  const given = children(value);
  for (const [name, member] of Object.entries(members)) {
    const located = member.locationName ?? name;
    const onWire = api.isEc2
      ? (member.queryName ?? located.charAt(0).toUpperCase() + located.slice(1))
      : located;
    const child = given.get(onWire);
    if (child) check(api, member, child, `${path}.${name}`);
    else if (required?.includes(name)) {
      const message = `The request must contain the parameter ${`${path}.${name}`.slice(1)}`;
      throw new AwsError(api.isEc2 ? 'MissingParameter' : 'ValidationError', message);
    }
  }
}

function indexed(value: Params): Params[] {
  return [...children(value)].filter(([index]) => index !== '').map(([, item]) => item);
}

function children(value: Params): Map<string, Params> {
  const found = new Map<string, Record<string, string>>();
  for (const [key, text] of Object.entries(value)) {
    const [first = '', ...rest] = key.split('.');
    const child = found.get(first) ?? {};
    child[rest.join('.')] = text;
    found.set(first, child);
  }
  return found;
}
