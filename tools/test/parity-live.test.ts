import { testSuites } from './parity-suites.js';

await testSuites(({ needsUpstream }) => Boolean(needsUpstream));
