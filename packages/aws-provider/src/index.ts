export { awsProvider } from './provider.js';
