import type { IncomingHttpHeaders } from 'node:http';
import XmlBuilder from 'fast-xml-builder';
import { XMLParser } from 'fast-xml-parser';

/** Tells moto whose request it is, whatever its key. */
export const ACCOUNT_HEADER = 'x-moto-account-id';

export type AwsService = 'ec2' | 'elb' | 'elbv2' | 'kms' | 'sts';

/** Flat, as on the wire: `{ 'Filter.1.Name': 'vpc-id' }`. */
export type Params = Readonly<Record<string, string>>;

export interface AwsRequest {
  readonly service: AwsService;
  readonly action: string;
  readonly params: Params;
  /** False for reads and dry runs. */
  readonly mutating: boolean;
  readonly accessKey: string;
  readonly headers: IncomingHttpHeaders;
  /** The body of a KMS request, which is JSON where the others are forms. */
  readonly json?: string;
}

export interface AwsReply {
  readonly status: number;
  readonly body: string;
}

export type Send = (request: AwsRequest) => Promise<AwsReply>;

/** One step between the caller and moto. It refuses a request by throwing `AwsError`. */
export type Layer = (request: AwsRequest, next: Send) => Promise<AwsReply>;

export class AwsError extends Error {
  constructor(
    readonly code: string,
    message = code,
    readonly status = 400,
  ) {
    super(message);
  }
}

/** What both ELB APIs answer to a request that is wrong in itself. */
export function invalid(message: string): AwsError {
  return new AwsError('ValidationError', message);
}

export function chain(layers: readonly Layer[], last: Send): Send {
  return layers.reduceRight<Send>((next, layer) => (request) => layer(request, next), last);
}

/** Applies each handler to the action of its name. */
export function onActions(service: AwsService, handlers: Readonly<Record<string, Layer>>): Layer {
  return (request, next) => {
    const handler = request.service === service ? handlers[request.action] : undefined;
    return handler ? handler(request, next) : next(request);
  };
}

/** A handler that takes note of a request once it has succeeded. */
export function afterSuccess(note: (params: Params, reply: AwsReply) => void): Layer {
  return async (request, next) => {
    const reply = await next(request);
    if (succeeded(reply)) note(request.params, reply);
    return reply;
  };
}

/** Another change in the name of the same caller, which a layer makes on its way to moto. */
export async function sendAlso(
  next: Send,
  like: AwsRequest,
  action: string,
  given: Params,
): Promise<void> {
  const params = { Action: action, Version: like.params.Version ?? '', ...given };
  const reply = await next({ ...like, action, params });
  if (!succeeded(reply)) throw new Error(`moto refused ${action}: ${reply.body}`);
}

export function succeeded(reply: AwsReply): boolean {
  return reply.status < 300;
}

const SERVICE_BY_API_VERSION: Readonly<Record<string, AwsService>> = {
  '2016-11-15': 'ec2',
  '2012-06-01': 'elb',
  '2015-12-01': 'elbv2',
  '2011-06-15': 'sts',
};

export function parseRequest(headers: IncomingHttpHeaders, body: string): AwsRequest {
  const accessKey = /Credential=([^/]+)/.exec(headers.authorization ?? '')?.[1] ?? '';
  const kmsAction = /^TrentService\.(\w+)$/.exec(String(headers['x-amz-target']))?.[1];
  const params: Params = kmsAction
    ? flattenJson(body)
    : Object.fromEntries(new URLSearchParams(body));
  const service = kmsAction ? 'kms' : SERVICE_BY_API_VERSION[params.Version ?? ''];
  const action = kmsAction ?? params.Action;
  if (!service || !action) throw new Error('not a request to EC2, ELB, KMS or STS');
  const mutating = !/^(Describe|Get|List|Assume)/.test(action) && params.DryRun !== 'true';
  return { service, action, params, mutating, accessKey, headers, json: kmsAction && body };
}

function flattenJson(body: string): Params {
  return Object.fromEntries(
    Object.entries(JSON.parse(body) as object).map(([key, value]) => [
      key,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]),
  );
}

/** The members of a list of structures, such as `Listeners.member`. */
export function structures(params: Params, list: string): Params[] {
  const members = new Map<string, Record<string, string>>();
  for (const [key, value] of Object.entries(params)) {
    if (!key.startsWith(`${list}.`)) continue;
    const [index = '', ...field] = key.slice(list.length + 1).split('.');
    members.set(index, { ...members.get(index), [field.join('.')]: value });
  }
  return [...members.values()];
}

/** The members of a list of strings, such as `InstanceId`. */
export function strings(params: Params, list: string): string[] {
  return structures(params, list).flatMap((member) => member[''] ?? []);
}

/** The name by which an IAM policy knows the request. */
export function iamAction({ service, action }: AwsRequest): string {
  return `${service.startsWith('elb') ? 'elasticloadbalancing' : service}:${action}`;
}

export interface Xml {
  [element: string]: Xml | (Xml | string)[] | string | undefined;
}

const parser = new XMLParser({
  parseTagValue: false,
  ignoreDeclaration: true,
  isArray: (name) => name === 'item' || name === 'member',
});
const builder = new XmlBuilder();

export function xmlReply(document: Xml, status = 200): AwsReply {
  return { status, body: builder.build(document) };
}

/** An ELB reply, whose content is wrapped twice. */
export function elbReply(action: string, result: Xml = {}): AwsReply {
  return xmlReply({ [`${action}Response`]: { [`${action}Result`]: result } });
}

export function errorReply(service: AwsService, { code, message, status }: AwsError): AwsReply {
  if (service === 'kms') return { status, body: JSON.stringify({ __type: code, message }) };
  const error = { Code: code, Message: message };
  return service === 'ec2'
    ? xmlReply({ Response: { Errors: { Error: error }, RequestID: 'proxy' } }, status)
    : xmlReply({ ErrorResponse: { Error: { Type: 'Sender', ...error } } }, status);
}

/** The text of the first element with this name. */
export function textOf(reply: AwsReply, element: string): string | undefined {
  return new RegExp(`<${element}>([^<]*)<`).exec(reply.body)?.[1];
}

/**
 * Edits the outermost elements of a successful reply that have the child `key`. A list's member
 * is dropped when `edit` returns false.
 */
export function editReply(
  reply: AwsReply,
  key: string,
  edit: (element: Xml, value: string) => unknown,
): AwsReply {
  if (!succeeded(reply)) return reply;
  const visit = (element: Xml | string): boolean => {
    if (typeof element === 'string') return true;
    const value = element[key];
    if (typeof value === 'string') return edit(element, value) !== false;
    for (const [name, child] of Object.entries(element)) {
      if (Array.isArray(child)) element[name] = child.filter(visit);
      else if (child) visit(child);
    }
    return true;
  };
  const document = parser.parse(reply.body) as Xml;
  visit(document);
  return xmlReply(document);
}

/** The outermost elements of a successful reply that have the child `key`. */
export function elementsWith(reply: AwsReply, key: string): Xml[] {
  const found: Xml[] = [];
  editReply(reply, key, (element) => found.push(element));
  return found;
}

/** The structures in one of an element's lists. */
export function members(element: Xml, list: string): Xml[] {
  const child = element[list];
  if (typeof child !== 'object' || Array.isArray(child)) return [];
  return (child.member ?? child.item ?? []) as Xml[];
}
