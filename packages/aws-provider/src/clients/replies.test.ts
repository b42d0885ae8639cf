import { expect, test } from 'vitest';
import { contentFault, envelopeFault } from './replies.js';

const OPEN = '<DescribeInstancesResponse xmlns="http://ec2.amazonaws.com/doc/2016-11-15/">';
const CLOSE = '</DescribeInstancesResponse>';
const WHOLE = `${OPEN}<reservationSet/>${CLOSE}`;
const OTHER = 'is not a DescribeInstancesResponse';

test.each([
  ['an empty list', WHOLE, undefined],
  ['a declaration and line ends', `<?xml version="1.0"?>\r\n${WHOLE}\r\n`, undefined],
  ['a BOM', `\uFEFF${WHOLE}`, undefined],
  ['a long list', `${OPEN}${'<item>é</item>'.repeat(500)}${CLOSE}`, undefined],
  ['a root that closes itself', '<DescribeInstancesResponse xmlns="x"/>', undefined],
  ['nothing', '', 'is empty'],
  ['text', 'OK', OTHER],
  ['a page', '<!DOCTYPE html><html><body>Sign in</body></html>', OTHER],
  ['a page that quotes the reply', `<html>${WHOLE}</html>`, OTHER],
  ['text before the reply', `Error: ${WHOLE}`, OTHER],
  ["another action's reply", '<DescribeVolumesResponse></DescribeVolumesResponse>', OTHER],
  ['half a reply', `${OPEN}<reservationSet>`, 'is cut short'],
  ['all but the last byte', WHOLE.slice(0, -1), 'is cut short'],
])('a body with %s', (_, body, fault) => {
  expect(envelopeFault('DescribeInstances', Buffer.from(body))).toBe(fault);
});

test.each([
  ['DescribeInstances', { Reservations: [] }, undefined],
  ['DescribeInstances', { NextToken: 'a' }, undefined],
  ['DescribeInstances', {}, 'has no result'],
  ['CreateTags', {}, undefined],
])('the output of %s with %j', (operation, fields, fault) => {
  expect(contentFault(operation, { $metadata: {}, ...fields })).toBe(fault);
});
