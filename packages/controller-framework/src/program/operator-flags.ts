import { flag } from '../flags/flag.js';
import { parseSelector } from '../values/selector.js';

/** What a program of `defineOperator` has in place of the flags of Kubernetes' own components. */
export const operatorFlags = {
  namespaces: flag.list(
    [],
    'The only namespaces to watch. All are, unless this or --namespace-selector is given.',
  ),
  'namespace-selector': {
    ...flag.string(
      '',
      'Watch only the namespaces whose labels match this selector, as they come and go.',
    ),
    parse(texts: readonly string[]): string {
      const text = texts.at(-1) ?? '';
      parseSelector(text);
      return text;
    },
  },
  'drain-timeout': flag.duration(
    '30s',
    'How long the running reconciles get to finish when the operator is told to stop.',
  ),
};

export const probeFlags = {
  'health-port': flag.integer(
    8081,
    'The port for /healthz, /readyz and /metrics, over plain HTTP, or 0 for none. The /debug pages answer there only on loopback.',
    { min: 0, max: 65535 },
  ),
  'health-address': flag.string(
    '',
    'The address to serve that on. It is every address unless given.',
  ),
};
