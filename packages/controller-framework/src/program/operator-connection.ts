import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Connection } from '../client/connection.js';
import { ApiError, TransportError } from '../client/errors.js';
import type { ApiServer } from '../client/kubeconfig.js';
import type { HttpResponse } from '../client/transport.js';
import * as builtIn from '../kinds/index.js';
import type { Kind } from '../kinds/kind.js';
import { remedyFor } from '../manifests/missing-right.js';
import { messageOf } from '../support/errors.js';
import type { Instruments } from '../support/instruments.js';

/** Says what to declare when a request lacks a right, also if the controller catches the error. */
export class OperatorConnection extends Connection {
  constructor(
    server: ApiServer,
    instruments: Instruments,
    private readonly resources: readonly Kind[],
    private readonly onMissingRight?: (message: string) => void,
  ) {
    super(server, instruments);
  }

  override async send(...request: Parameters<Connection['send']>): Promise<HttpResponse> {
    const response = await super.send(...request);
    if (response.status !== 403) return response;
    const body = await buffer(response.body).catch((cause: unknown) => {
      throw new TransportError(`the reply was cut off: ${messageOf(cause)}`, { cause });
    });
    const { message } = ApiError.fromResponse(response.status, body.toString());
    const remedy = remedyFor(message, [...this.resources, ...Object.values(builtIn)]);
    if (remedy) {
      // Without the object's name, so that it is one line a minute however many are refused.
      const cause = message.replace(/^.*? is forbidden: /, '');
      this.instruments.log.error(cause, 'The operator lacks a right', { remedy });
      this.onMissingRight?.(`${cause}; ${remedy}`);
    }
    return { ...response, body: Readable.from([body]) };
  }
}
