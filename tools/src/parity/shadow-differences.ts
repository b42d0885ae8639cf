import type { ShadowReport } from '@outtree/controller-framework/component';

export function isDocumented(_found: ShadowReport['disagreements'][number]): boolean {
  return false;
}
