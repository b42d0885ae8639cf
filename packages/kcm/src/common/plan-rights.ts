import { type Context, isForbidden } from '@outtree/controller-framework';

/** `plan` reads as its caller, so a refusal says nothing of what the controller would do. */
export function rethrowIfPlanLacksRights({ planning }: Context, error: unknown): void {
  if (planning && isForbidden(error)) throw error;
}
