import type { KubeObject } from '@outtree/controller-framework';

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function createdAt({ metadata }: KubeObject): number {
  return Date.parse(metadata.creationTimestamp);
}
