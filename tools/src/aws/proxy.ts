import { once } from 'node:events';
import { createServer, type IncomingMessage, request as httpRequest } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { ReplyLost } from './faults/faults.js';
import {
  AwsError,
  type AwsReply,
  type AwsRequest,
  errorReply,
  type Layer,
  parseRequest,
  type Send,
  textOf,
} from './protocol.js';

export interface RecordedCall extends AwsRequest {
  /** Absent until the reply is sent, and for good if it is lost. */
  status?: number;
  errorCode?: string;
}

interface Proxy {
  readonly url: string;
  close(): Promise<void>;
}

/** Serves `send` on a free port of that address. */
export async function startProxy(send: Send, host: string): Promise<Proxy> {
  const server = createServer((incoming, outgoing) => {
    text(incoming)
      .then(async (body) => {
        const request = parseRequest(incoming.headers, body);
        const reply = await send(request);
        const type = request.json === undefined ? 'text/xml' : 'application/x-amz-json-1.1';
        outgoing.writeHead(reply.status, { 'content-type': type }).end(reply.body);
      })
      .catch((error: unknown) => {
        if (error instanceof ReplyLost) outgoing.destroy();
        else outgoing.writeHead(500).end(String(error));
      });
  });
  // Clients that do not retry must never race the server for an idle connection.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, host), 'listening');
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** Turns what the layers below throw into replies in the service's own format. */
export const replyWithErrors: Layer = async (request, next) => {
  try {
    return await next(request);
  } catch (error) {
    if (error instanceof ReplyLost) throw error;
    const failure =
      error instanceof AwsError ? error : new AwsError('ProxyFailure', String(error), 500);
    return errorReply(request.service, failure);
  }
};

export function recordInto(calls: RecordedCall[]): Layer {
  return async (request, next) => {
    const call: RecordedCall = { ...request };
    calls.push(call);
    const reply = await next(request);
    call.status = reply.status;
    if (reply.status >= 400) {
      call.errorCode = textOf(reply, 'Code') ?? /"__type": ?"(\w+)"/.exec(reply.body)?.[1];
    }
    return reply;
  };
}

export function forwardTo(motoUrl: string): Send {
  return async ({ headers, params, json }): Promise<AwsReply> => {
    const body = json ?? new URLSearchParams(params).toString();
    const request = httpRequest(motoUrl, {
      method: 'POST',
      agent: false,
      headers: { ...headers, 'content-length': Buffer.byteLength(body) },
    });
    const [response] = (await once(request.end(body), 'response')) as [IncomingMessage];
    return { status: response.statusCode ?? 500, body: await text(response) };
  };
}
