// Objects also come from manifests that no API server has validated, so what is read is checked.

import { TranslationError } from './errors.js';

type Shape = (value: unknown, field: string) => void;

export function invalid(field: string, problem: string): TranslationError {
  return new TranslationError('InvalidField', field, problem);
}

/** YAML gives `null` for a key without a value, which Kubernetes reads as absent. */
export function isAbsent(value: unknown): value is null | undefined {
  return value === undefined || value === null;
}

function shape(expected: string, accepts: (value: unknown) => boolean): Shape {
  return (value, field) => {
    if (isAbsent(value)) throw invalid(field, 'is required');
    if (!accepts(value)) throw invalid(field, `must be ${expected}`);
  };
}

const MAX_INT32 = 2 ** 31 - 1;

const anyList = shape('a list', Array.isArray);
const anyObject = shape('an object', (value) => typeof value === 'object' && !Array.isArray(value));

export const text = shape('a string', (value) => typeof value === 'string');
export const identifier = shape('a non-empty string', (id) => typeof id === 'string' && id !== '');
export const flag = shape('true or false', (value) => typeof value === 'boolean');
export const count = shape(
  `a whole number from 0 to ${MAX_INT32}`,
  (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= MAX_INT32,
);

export function optional(check: Shape): Shape {
  return (value, field) => {
    if (!isAbsent(value)) check(value, field);
  };
}

export function listOf(check: Shape): Shape {
  return (value, field) => {
    anyList(value, field);
    (value as unknown[]).forEach((item, index) => check(item, `${field}[${index}]`));
  };
}

export function objectOf(fields: Readonly<Record<string, Shape>>): Shape {
  return (value, field) => {
    anyObject(value, field);
    for (const [name, check] of Object.entries(fields)) {
      check((value as Record<string, unknown>)[name], `${field}.${name}`);
    }
  };
}

export const stringMap: Shape = (value, field) => {
  anyObject(value, field);
  for (const [key, entry] of Object.entries(value as object)) {
    optional(text)(entry, `${field}[${key}]`);
  }
};
