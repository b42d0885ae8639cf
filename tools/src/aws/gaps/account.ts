import type { AwsClients } from '../clients.js';

/** What differs between real accounts, or from one day to the next. A test may change it. */
export interface AccountSettings {
  /** Inbound rules a security group. It can only be lowered: moto has its own limit of 60. */
  rulesPerGroup: number;
  /** How many deletes of a security group are refused after its load balancer has gone. */
  refusalsAfterRelease: number;
}

export const DEFAULT_SETTINGS: Readonly<AccountSettings> = {
  rulesPerGroup: 60,
  refusalsAfterRelease: 1,
};

/** What the layers that close moto's gaps share. */
export interface Account {
  /** Clients that reach moto directly. */
  readonly moto: AwsClients;
  readonly settings: Readonly<AccountSettings>;
}
