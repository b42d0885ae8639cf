type X509Tools = typeof import('./x509.js');

/** The library is slow to load and large, and most starts meet no open request. */
export async function loadX509(): Promise<X509Tools> {
  // A bundle would run the library before a static import of the polyfill that it needs.
  await import('reflect-metadata');
  return import('./x509.js');
}
