export interface Terminal {
  readonly stdin: () => AsyncIterable<Buffer> & { readonly isTTY?: boolean };
  readonly stdout: (text: string) => void;
  readonly stderr: (text: string) => void;
}

export interface Subcommand {
  /** Its operands, as the help shows them. */
  readonly usage: string;
  readonly summary: string;
  readonly run: (operands: readonly string[], terminal: Terminal) => Promise<void>;
}
