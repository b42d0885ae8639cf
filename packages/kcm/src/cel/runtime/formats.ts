// `format.dns1123Label().validate(text)` and its like.
import { lookup } from '@outtree/controller-framework';
import { isDate, parseTimestamp } from './times.js';
import { isUrl } from './urls.js';
import { Boxed, type Functions, optional, succeeds, type Value } from './values.js';

type Test = (text: string) => boolean;

const LABEL = /^[a-z\d]([a-z\d-]*[a-z\d])?$/;
const NAME = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const UUID = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i;
const BASE_64 = /^[a-z\d+/]+={0,2}$/i;

const dns1123Label: Test = (text) => text.length <= 63 && LABEL.test(text);
const dns1035Label: Test = (text) => dns1123Label(text) && !/^\d/.test(text);
const dns1123Subdomain: Test = (text) =>
  text.length <= 253 && text.split('.').every((label) => LABEL.test(label));
/** A generated suffix follows, so it may end in a dash. */
const prefixOf =
  (test: Test): Test =>
  (text) =>
    test(text.replace(/.-$/, 'a'));

const TESTS: Readonly<Record<string, Test>> = {
  dns1123Label,
  dns1035Label,
  dns1123Subdomain,
  dns1123LabelPrefix: prefixOf(dns1123Label),
  dns1035LabelPrefix: prefixOf(dns1035Label),
  dns1123SubdomainPrefix: prefixOf(dns1123Subdomain),
  qualifiedName(text) {
    const slash = text.indexOf('/');
    return (
      NAME.test(text.slice(slash + 1)) && (slash < 0 || dns1123Subdomain(text.slice(0, slash)))
    );
  },
  labelValue: (text) => text === '' || NAME.test(text),
  uri: isUrl,
  uuid: (text) => UUID.test(text),
  byte: (text) => text.length % 4 === 0 && BASE_64.test(text),
  date: isDate,
  datetime: (text) => succeeds(() => parseTimestamp(text.toUpperCase())),
};

const formatNamed = (name: string): Value => new Boxed('kubernetes.NamedFormat', name);

export const FORMATS: Functions = {
  ...Object.fromEntries(
    Object.keys(TESTS).map((name) => [`format.${name}`, () => formatNamed(name)]),
  ),
  'format.named': (name: string) => optional(lookup(TESTS, name) && formatNamed(name)),
  validate: ({ value: name }: Boxed<string>, text: string) =>
    optional(lookup(TESTS, name)?.(text) ? undefined : [`it is not a valid ${name}`]),
};
