const OFFSET_BASIS = 0x811c9dc5;
const PRIME = 0x01000193;
/** Stands for the digits 0 to 9, so that a hash spells no word. */
const SPELLING = '456789bcdf';

/** The hash in the name of a revision: 32-bit FNV-1 of the text and the count of collisions. */
export function revisionHash(text: string, collisionCount = 0): string {
  let sum = OFFSET_BASIS;
  for (const byte of Buffer.from(`${text}${collisionCount}`)) sum = Math.imul(sum, PRIME) ^ byte;
  return String(sum >>> 0).replace(/\d/g, (digit) => SPELLING.charAt(Number(digit)));
}
