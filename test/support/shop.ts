import { defineShared } from "zoneline";

declare module "zoneline" {
  interface PlayerData {
    gems?: number;
  }
}

/** A web shop posts `shop.grant` to /admin/call, with the order's ID. */
export const shop = defineShared({
  name: "shop",
  commands: {
    grant({ data }, { gems }: { gems: number }) {
      if (!Number.isInteger(gems) || gems < 1) throw new RangeError("gems must be a whole number from 1");
      data.gems = (data.gems ?? 0) + gems;
      return data.gems;
    },
  },
});

export const shared = [shop];
