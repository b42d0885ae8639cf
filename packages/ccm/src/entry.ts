import { stopSignal } from '@outtree/controller-framework/signals';

// The rest takes long enough to load for a SIGTERM to come first.
stopSignal();
await import('./main.js');
