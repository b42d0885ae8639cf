import { changed, keyOf, type Loop, reconcileKeys } from '@outtree/controller-framework';
import type { PodView } from '../../../views/pods.js';
import { claimKeysOf } from '../claims.js';
import { type Notice, NoticeBoard } from '../notices.js';
import { needsVolumes, type Survey } from './survey.js';
import { unsupportedVolumes } from './unsupported.js';

/** Tells a pod why it waits for a volume that will never come. */
export function unsupportedLoop(survey: Survey): Loop {
  const board = new NoticeBoard();
  const users = survey.pods.index(claimKeysOf);
  const noticesOf = (pod: PodView | undefined): Notice[] =>
    pod ? unsupportedVolumes(pod, survey) : [];
  const keyIfAffected = (pod: PodView): string[] => (noticesOf(pod).length > 0 ? [keyOf(pod)] : []);
  return reconcileKeys()
    .named('unsupported_volumes')
    .watches(survey.pods, keyIfAffected, changed(needsVolumes))
    .watches(survey.claims, (claim) => users.get(keyOf(claim)).flatMap(keyIfAffected))
    .withKey((key, context) => board.show(key, noticesOf(survey.pods.get(key)), context));
}
