import type { AwsClients } from '../clients.js';
import type { AccountSettings } from '../settings.js';
import { type Ec2Facts, noEc2Facts } from './ec2-facts.js';
import { type Elbv2State, emptyElbv2 } from './elbv2/state.js';
import type { TagStore } from './tags.js';

/** What the layers that close moto's gaps share. They keep it to spare moto the reads. */
export interface Account {
  /** Clients that reach moto directly. They only read, since `ReadCache` must see each change. */
  readonly moto: AwsClients;
  readonly settings: Readonly<AccountSettings>;
  readonly ec2: Ec2Facts;
  readonly elbv2: Elbv2State;
  readonly tags: TagStore;
}

export function emptyAccount(moto: AwsClients, settings: AccountSettings): Account {
  return { moto, settings, ec2: noEc2Facts(), elbv2: emptyElbv2(), tags: new Map() };
}
