// The functions of Kubernetes 1.34. Each is written as a call on types, with its result after `->`.
// A and B stand for any type, and `x|y` repeats the line for each alternative.

const ORDERED = 'bool|int|uint|double|string|bytes|timestamp|duration';
const NUMBER = 'int|uint|double';
const each = (names: string, declare: (name: string) => string): string =>
  names.split('|').map(declare).join('\n');

const OPERATORS = `
  bool ? A : A -> A
  !bool -> bool
  A == A -> bool
  A != A -> bool
  A in list(A) -> bool
  A in map(A, B) -> bool
  ${each('<|<=|>|>=', (sign) => each(ORDERED, (type) => `${type} ${sign} ${type} -> bool`))}
  ${each('<|<=|>|>=', (sign) => `${NUMBER} ${sign} ${NUMBER} -> bool`)}
  ${each('+|-|*|/', (sign) => each(NUMBER, (type) => `${type} ${sign} ${type} -> ${type}`))}
  ${each('int|uint', (type) => `${type} % ${type} -> ${type}`)}
  ${each('int|double', (type) => `-${type} -> ${type}`)}
  ${each('string|bytes|duration|list(A)', (type) => `${type} + ${type} -> ${type}`)}
  timestamp + duration -> timestamp
  duration + timestamp -> timestamp
  timestamp - timestamp -> duration
  timestamp - duration -> timestamp
  duration - duration -> duration
  list(A)[int] -> A
  map(A, B)[A] -> B`;

const STANDARD = `
  bool(bool|string) -> bool
  bytes(bytes|string) -> bytes
  double(${NUMBER}|string) -> double
  int(${NUMBER}|string|timestamp|duration) -> int
  uint(${NUMBER}|string) -> uint
  string(${ORDERED}) -> string
  duration(duration|string) -> duration
  timestamp(timestamp|string|int) -> timestamp
  dyn(A) -> dyn
  type(A) -> type(A)
  ${each('string|bytes|list(A)|map(A, B)', (type) => `size(${type}) -> int\n${type}.size() -> int`)}
  string.contains|startsWith|endsWith|matches(string) -> bool
  matches(string, string) -> bool
  timestamp.getFullYear|getMonth|getDate|getDayOfYear|getDayOfMonth|getDayOfWeek() -> int
  timestamp.getFullYear|getMonth|getDate|getDayOfYear|getDayOfMonth|getDayOfWeek(string) -> int
  timestamp|duration.getHours|getMinutes|getSeconds|getMilliseconds() -> int
  timestamp.getHours|getMinutes|getSeconds|getMilliseconds(string) -> int`;

const OPTIONALS = `
  optional.of|ofNonZeroValue(A) -> Optional(A)
  optional.none() -> Optional(A)
  optional.unwrap(list(Optional(A))) -> list(A)
  list(Optional(A)).unwrapOpt() -> list(A)
  list(A).first|last() -> Optional(A)
  Optional(A).hasValue() -> bool
  Optional(A).value() -> A
  Optional(A).or(Optional(A)) -> Optional(A)
  Optional(A).orValue(A) -> A
  list(A)[?int] -> Optional(A)
  map(A, B)[?A] -> Optional(B)
  ${each('|?', (mark) => `Optional(list(A))[${mark}int] -> Optional(A)`)}
  ${each('|?', (mark) => `Optional(map(A, B))[${mark}A] -> Optional(B)`)}`;

const STRINGS = `
  string.charAt|substring(int) -> string
  string.substring(int, int) -> string
  string.indexOf|lastIndexOf(string) -> int
  string.indexOf|lastIndexOf(string, int) -> int
  string.lowerAscii|upperAscii|trim() -> string
  string.replace(string, string) -> string
  string.replace(string, string, int) -> string
  string.split|findAll(string) -> list(string)
  string.split|findAll(string, int) -> list(string)
  string.find(string) -> string
  string.format(list(dyn)) -> string
  strings.quote(string) -> string
  list(string).join() -> string
  list(string).join(string) -> string`;

const LISTS = `
  list(${ORDERED}).isSorted() -> bool
  ${each(ORDERED, (type) => `list(${type}).min|max() -> ${type}`)}
  ${each(`${NUMBER}|duration`, (type) => `list(${type}).sum() -> ${type}`)}
  list(A).indexOf|lastIndexOf(A) -> int
  sets.contains|equivalent|intersects(list(A), list(A)) -> bool
  list(A).slice(int, int) -> list(A)
  list(A).distinct|reverse() -> list(A)
  list(list(A)).flatten() -> list(A)
  list(dyn).flatten(int) -> list(dyn)
  ${each(ORDERED, (type) => `list(${type}).sort() -> list(${type})`)}
  lists.range(int) -> list(int)`;

const ADDRESSES = `
  isURL|isIP|isCIDR(string) -> bool
  url(string) -> URL
  URL.getScheme|getHost|getHostname|getPort|getEscapedPath() -> string
  URL.getQuery() -> map(string, list(string))
  ip(string) -> IP
  ip.isCanonical(string) -> bool
  IP.family() -> int
  IP.isUnspecified|isLoopback|isLinkLocalMulticast|isLinkLocalUnicast|isGlobalUnicast() -> bool
  cidr(string) -> CIDR
  CIDR.containsIP(IP|string) -> bool
  CIDR.containsCIDR(CIDR|string) -> bool
  CIDR.ip() -> IP
  CIDR.masked() -> CIDR
  CIDR.prefixLength() -> int
  string(IP|CIDR) -> string`;

const AMOUNTS = `
  isQuantity|isSemver(string) -> bool
  isSemver(string, bool) -> bool
  quantity(string) -> Quantity
  sign(Quantity) -> int
  Quantity.asInteger() -> int
  Quantity.isInteger() -> bool
  Quantity.asApproximateFloat() -> double
  Quantity.add|sub(Quantity|int) -> Quantity
  semver(string) -> Semver
  semver(string, bool) -> Semver
  Semver.major|minor|patch() -> int
  ${each('Quantity|Semver', (type) => `${type}.isGreaterThan|isLessThan(${type}) -> bool`)}
  ${each('Quantity|Semver', (type) => `${type}.compareTo(${type}) -> int`)}`;

const FORMATS = `
  format.named(string) -> Optional(NamedFormat)
  format.dns1123Label|dns1123Subdomain|dns1035Label|qualifiedName|labelValue() -> NamedFormat
  format.dns1123LabelPrefix|dns1123SubdomainPrefix|dns1035LabelPrefix() -> NamedFormat
  format.uri|uuid|byte|date|datetime() -> NamedFormat
  NamedFormat.validate(string) -> Optional(list(string))`;

const AUTHORIZATION = `
  Authorizer.path(string) -> PathCheck
  Authorizer.group(string) -> GroupCheck
  Authorizer.serviceAccount(string, string) -> Authorizer
  GroupCheck.resource(string) -> ResourceCheck
  ResourceCheck.subresource|namespace|name|fieldSelector|labelSelector(string) -> ResourceCheck
  PathCheck|ResourceCheck.check(string) -> Decision
  Decision.allowed|errored() -> bool
  Decision.reason|error() -> string`;

export const DECLARATIONS = [
  OPERATORS,
  STANDARD,
  OPTIONALS,
  STRINGS,
  LISTS,
  ADDRESSES,
  AMOUNTS,
  FORMATS,
  AUTHORIZATION,
].join('\n');

/** The full names of the types above, as warnings show them. */
export const TYPE_NAMES: ReadonlyMap<string, string> = new Map([
  ['Optional', 'optional_type'],
  ...prefixed('net', 'IP CIDR'),
  ...prefixed('kubernetes', 'URL Quantity Semver NamedFormat'),
  ...prefixed('kubernetes.authorization', 'Authorizer PathCheck GroupCheck ResourceCheck Decision'),
]);

function prefixed(prefix: string, names: string): [string, string][] {
  return names.split(' ').map((name) => [name, `${prefix}.${name}`]);
}
