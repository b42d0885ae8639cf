export { kcm } from './program.js';
