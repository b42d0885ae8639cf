// What it takes to say which fields of a built-in kind a projection reads.
export { reading } from './cache/reading.js';
export {
  labelSelector,
  metadata,
  quantities,
  someText,
  texts,
  time,
} from './client/protobuf/common.js';
export { type Message, partOf, type ValueOf, wholeOf } from './client/protobuf/message.js';
export { nodeMessage } from './client/protobuf/node.js';
export { counter, flag, int32, int64, listOf, text, unlessZero } from './client/protobuf/shapes.js';
