import { Decoded } from '../client/protobuf/codec.js';
import type { Message } from '../client/protobuf/message.js';
import { trimmed } from '../client/protobuf/shapes.js';

const messages = new WeakMap<object, Message<unknown>>();

/**
 * A projection that reads only the fields of `message`, so that its objects can come as protobuf.
 * It sees the same fields of one that comes as JSON.
 */
export function reading<T, P>(
  message: Message<T>,
  project: (object: NoInfer<T>) => P,
): (object: T) => P {
  const projection = (object: T): P =>
    project(object instanceof Decoded ? object : (trimmed(message, object) as T));
  messages.set(projection, message);
  return projection;
}

export function messageReadBy(project: object): Message<unknown> | undefined {
  return messages.get(project);
}
