import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { ourBinary } from '../src/programs.js';

const folder = mkdtempSync(join(tmpdir(), 'outtree-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

function run(binary: 'kcm' | 'ccm', ...args: string[]) {
  const env = { AWS_EC2_METADATA_DISABLED: 'true' };
  return spawnSync(process.execPath, [ourBinary(binary), ...args], {
    encoding: 'utf8',
    env,
    timeout: 60_000,
  });
}

// Each of these must fail before any connection. Nothing can listen on port 0.
const SERVER = ['--master=https://127.0.0.1:0', '--secure-port=0'];

it.each<[binary: 'kcm' | 'ccm', args: string[], error: RegExp]>([
  ['kcm', ['--cloud-provider=aws'], /--cloud-provider: .*run ccm/],
  [
    'kcm',
    [`--config=${file('cloud.yaml', 'v: 2\ncloud-provider: aws\n')}`],
    /cloud\.yaml:2: cloud-provider: .*run ccm/,
  ],
  ['kcm', ['--leader-elect=banana'], /--leader-elect: "banana" is neither true nor false/],
  ['kcm', ['--controllers=*,-nodeipan'], /--controllers: .*did you mean nodeipam/],
  ['kcm', ['--leader-elect-lease-duration=5s'], /--leader-elect-lease-duration must be longer/],
  [
    'kcm',
    ['--removal-limits=OwnerGon=100/10m'],
    /--removal-limits: nothing is removed for the reason "OwnerGon".*did you mean OwnerGone/,
  ],
  ['kcm', ['--allocate-node-cidrs'], /needs --cluster-cidr/],
  ['kcm', [`--root-ca-file=${file('ca.crt', 'no certificate')}`], /--root-ca-file: .*ca\.crt/],
  ['kcm', [`--kubeconfig=${join(folder, 'absent')}`], /--kubeconfig: cannot read .*absent/],
  [
    'kcm',
    [`--kubeconfig=${file('broken', 'users:\n- user: {token: "hunter2\n')}`],
    /--kubeconfig: .*broken:\d: not valid YAML/,
  ],
  ['kcm', ['stray'], /unexpected argument "stray"; the commands are plan, .*doctor/],
  ['ccm', ['docter'], /the commands are .*orphans, migrate .*; did you mean doctor\?/],
  ['ccm', [], /--cloud-provider is needed; this program has: aws/],
  ['ccm', ['--cloud-provider=gce'], /--cloud-provider: unknown cloud provider "gce"/],
  [
    'ccm',
    ['--cloud-provider=aws', `--cloud-config=${file('cloud.conf', '[Global]\nZone us-east-1a\n')}`],
    /cloud\.conf:2: /,
  ],
])('%s %j fails with one line', (binary, args, error) => {
  const { status, stderr } = run(binary, ...args, ...SERVER);
  const lines = stderr
    .trimEnd()
    .split('\n')
    .filter((line) => !/^I\d{4} /.test(line));
  expect({ status, lines }).toEqual({ status: 1, lines: [expect.stringMatching(error)] });
  expect(stderr).not.toContain('hunter2');
});

it.each([[[]], [['-']], [['/dev/stdin']]])('translates %j from a socket', (operands) => {
  // Node gives a child a socket where a shell would give it a pipe.
  const translate = (input: string) =>
    spawnSync(process.execPath, [ourBinary('ccm'), 'migrate', 'translate', ...operands], {
      encoding: 'utf8',
      input,
    });
  const manifest = 'kind: StorageClass\nmetadata: {name: a}\nprovisioner: kubernetes.io/aws-ebs';
  expect(translate(`\ufeff${manifest}`).stdout).toContain('provisioner: ebs.csi.aws.com');
  expect(translate('#'.repeat(5_000_000))).toMatchObject({
    status: 1,
    stderr: 'ccm: cannot read stdin: it is larger than 4 MiB\n',
  });
});

it('lists every controller in its help, with what keeps one from running', () => {
  expect(run('kcm', '--help').stdout).toMatch(/service-lb-controller \(service\) \[cloud only/);
  expect(run('kcm', '-h').stdout).toMatch(
    /service-cidr-controller \[gated by MultiCIDRServiceAllocator]/,
  );
  expect(run('ccm', '--help').stdout).toMatch(/tagging \[off by default]/);
});
