import { type Bytes, damaged, refuseIfTooLarge } from '../codec.js';

/** Yields how many bytes it needs next, and is given exactly those. */
export type Parser<T> = Generator<number, T, Buffer>;

/**
 * Runs one parser after another over the bytes, and hands on each one's result. The bytes must end
 * where a parser does.
 */
export async function parseEach<T>(
  bytes: Bytes,
  begin: () => Parser<T>,
  onResult: (result: T) => void,
): Promise<void> {
  let parser: Parser<T> | undefined;
  let needed = 0;
  let held: Buffer[] = [];
  let heldLength = 0;
  await bytes((chunk) => {
    for (let at = 0; at < chunk.length || (parser && needed === 0);) {
      let step: IteratorResult<number, T>;
      if (parser) {
        const piece = chunk.subarray(at, at + needed - heldLength);
        at += piece.length;
        heldLength += piece.length;
        held.push(piece);
        if (heldLength < needed) break;
        step = parser.next(held.length > 1 ? Buffer.concat(held) : piece);
        [held, heldLength] = [[], 0];
      } else {
        step = (parser = begin()).next();
      }
      if (step.done) {
        parser = undefined;
        onResult(step.value);
      } else {
        refuseIfTooLarge((needed = step.value));
      }
    }
  });
  if (parser) throw damaged('protobuf');
}
