// The settings of each placement policy, per level.

import { z } from "zod";

const milliseconds = z.int().min(0).max(86_400_000);

export const partyPolicySchema = z.strictObject({
  holdMs: milliseconds.default(10_000),
  headroom: z.int().min(0).default(0),
  /** The most unfilled party seats for guests from one network address. At the limit, its next party is refused. */
  maxHeldPerHost: z.int().min(1).default(128),
});

export const queuePolicySchema = z.strictObject({
  maxLength: z.int().min(0).max(100_000).default(5000),
  /** How long a party at the front of the queue may block everyone behind it. */
  partyPriorityMs: milliseconds.default(30_000),
});

const mergePolicySchema = z.strictObject({
  sparseShare: z.number().min(0).max(1).default(0.5),
  afterMs: milliseconds.min(100).default(120_000),
  noticeMs: milliseconds.default(5000),
  /** How long after a merge its players are exempt from another. */
  restMs: milliseconds.default(600_000),
});

/** `true` is the default policy, and `false` is none. */
export const mergeSettingSchema = z.preprocess(
  (setting: boolean | z.input<typeof mergePolicySchema> | undefined) =>
    setting === true ? {} : setting === false ? undefined : setting,
  mergePolicySchema.optional(),
);

export type PartyPolicy = z.output<typeof partyPolicySchema>;
export type QueuePolicy = z.output<typeof queuePolicySchema>;
export type MergePolicy = z.output<typeof mergePolicySchema>;
