export function toBase64(text: string): string {
  return Buffer.from(text).toString('base64');
}

export function fromBase64(encoded = ''): string {
  return Buffer.from(encoded, 'base64').toString();
}

/** One part of a JSON Web Signature. */
export function toBase64Url(text: string): string {
  return Buffer.from(text).toString('base64url');
}
