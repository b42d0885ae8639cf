// URLs as Go reads them. JavaScript's own parser would drop default ports and resolve `..`.
import { isIPv6 } from 'node:net';
import { groupBy } from '@outtree/controller-framework';
import { Boxed, Dictionary, fail, type Functions, succeeds } from './values.js';

type Url = Boxed<Readonly<Record<'scheme' | 'host' | 'path' | 'query', string>>>;

const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?]*))?([^?]*)(?:\?(.*))?$/is;
const AUTHORITY =
  /^(?:[\w.~!$&'()*+,;=:%@-]*@)?((?:\[[\w:.%-]*\]|[\w.~!$&'()*+,;=:<>"\P{ASCII}-]*?)(?::\d*)?)$/u;
const BAD_ESCAPE = /%(?![\da-f]{2})/i;
const WELL_ESCAPED_PATH = /^[\w.~!$&'()*+,;=:@[\]%/-]*$/;

function partsOf(text: string): Url['value'] {
  const [, scheme = '', authority = '', path = '', query = ''] = PARTS.exec(text) ?? [];
  const host = AUTHORITY.exec(authority)?.[1];
  const hasBadPort = /:(?!\d*$)[^:\]]*$/.test(host ?? '');
  const hasBadAddress = !isIPv6(/^\[(.*)\]/.exec(host ?? '')?.[1] ?? '::');
  // What follows the scheme of `mailto:ann` is no path.
  const isOpaque = scheme !== '' && !path.startsWith('/');
  if (
    host === undefined ||
    hasBadPort ||
    hasBadAddress ||
    BAD_ESCAPE.test(authority + (isOpaque ? '' : path))
  )
    return fail(`${JSON.stringify(text)} is not a URL`);
  return { scheme: scheme.toLowerCase(), host, path: isOpaque ? '' : path, query };
}

/** An absolute URL or an absolute path, in which `#` is no more than a character. */
export function isUrl(text: string): boolean {
  return (
    /^(\*$|\/|[a-z][a-z\d+.-]*:)/i.test(text) &&
    !/[^ -~\P{ASCII}]/u.test(text) &&
    succeeds(() => partsOf(text.replace(/^\/+/, '/')))
  );
}

function url(text: string): Url {
  if (!isUrl(text)) return fail(`${JSON.stringify(text)} is not a URL`);
  const parts = partsOf(text.replace(/#.*/s, ''));
  return new Boxed('kubernetes.URL', parts, parts.scheme + text.slice(parts.scheme.length));
}

function escapedPath({ value: { path } }: Url): string {
  if (WELL_ESCAPED_PATH.test(path)) return path;
  return encodeURI(decodeURIComponent(path)).replace(
    /[!'()*?#]/g,
    (mark) => `%${Buffer.from(mark).toString('hex').toUpperCase()}`,
  );
}

function queryOf({ value: { query } }: Url): Dictionary {
  const sound = query.split('&').filter((pair) => !pair.includes(';') && !BAD_ESCAPE.test(pair));
  const byName = groupBy([...new URLSearchParams(`?${sound.join('&')}`)], ([name]) => name);
  return new Dictionary(
    [...byName].map(([name, pairs]) => [name, pairs.map(([, value]) => value)]),
  );
}

export const URLS: Functions = {
  url,
  isURL: isUrl,
  getScheme: ({ value }: Url) => value.scheme,
  getHost: ({ value }: Url) => value.host,
  getHostname: ({ value }: Url) => value.host.replace(/:\d*$/, '').replace(/^\[(.*)\]$/, '$1'),
  getPort: ({ value }: Url) => /:(\d*)$/.exec(value.host)?.[1] ?? '',
  getEscapedPath: escapedPath,
  getQuery: queryOf,
};
