import { runOuttree } from './outtree.js';

// A reader such as `head` may close its end first.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  process.stderr.write(`outtree: cannot write the output: ${error.message}\n`);
  process.exit(1);
});

process.exitCode = await runOuttree(process.argv.slice(2), {
  stdin: () => process.stdin,
  stdout: (text) => process.stdout.write(text),
  stderr: (text) => process.stderr.write(text),
});
