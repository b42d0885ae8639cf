import { type Params, strings } from '../../protocol.js';
import type { Account } from '../account.js';
import { addTags, describeTags, removeTags, tagsIn } from '../tags.js';
import { type Actions, balancerOf, listenerOf, targetGroupOf } from './state.js';

export const tagActions: Actions = {
  AddTags(account, params) {
    addTags(account.tags, existingArns(account, params), tagsIn(params, 'Tags.member'));
    return {};
  },

  RemoveTags(account, params) {
    removeTags(account.tags, existingArns(account, params), strings(params, 'TagKeys.member'));
    return {};
  },

  DescribeTags(account, params) {
    const member = existingArns(account, params).map((ResourceArn) => ({
      ResourceArn,
      Tags: describeTags(account.tags, ResourceArn),
    }));
    return { TagDescriptions: { member } };
  },
};

function existingArns(account: Account, params: Params): string[] {
  return strings(params, 'ResourceArns.member').map((arn) => {
    if (arn.includes(':listener/')) return listenerOf(account, arn).arn;
    return (arn.includes(':targetgroup/') ? targetGroupOf : balancerOf)(account, arn).arn;
  });
}
