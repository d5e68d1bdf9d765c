/** What a bag or a guild's bank holds, and what moves between them. */
export interface Goods {
  gold: number;
  items: string[];
}

export const MAX_GOLD = 1_000_000_000;
export const MAX_ITEMS = 40;

/** Every item, with the gold that the merchant pays for it. */
export const WORTH = new Map(Object.entries({ key: 5, gem: 15, scale: 20, sword: 30 }));

export const goods = ({ gold = 0, items = [] }: Partial<Goods> = {}): Goods => ({ gold, items });

/** A client can send any number and any names. A `uint32` is at least never negative or a fraction. */
export const isValid = ({ gold, items }: Goods) =>
  gold <= MAX_GOLD && items.length <= MAX_ITEMS && items.every((item) => WORTH.has(item));

/** What an owner would have after paying and getting, or why they cannot. It changes nothing. */
export function after(owner: Goods, pay: Goods, get = goods()): Goods | string {
  if (pay.gold > owner.gold) return "too little gold";
  const items = [...owner.items];
  for (const item of pay.items) {
    if (!items.includes(item)) return "no such item";
    items.splice(items.indexOf(item), 1);
  }
  const gold = owner.gold - pay.gold + get.gold;
  if (gold > MAX_GOLD) return "no room for more gold";
  if (items.length + get.items.length > MAX_ITEMS) return "no room for more items";
  return { gold, items: [...items, ...get.items] };
}
