import { type Ban, type BanStorage, isInForce } from "./ban-storage.js";

/** The bans of a `MemoryDatabase`. */
export class MemoryBans implements BanStorage {
  private readonly byAccount = new Map<string, Ban>();

  async put(ban: Ban): Promise<void> {
    this.byAccount.set(ban.account, ban);
  }

  async lift(account: string, nowMs: number): Promise<boolean> {
    return this.isBanned(account, nowMs) && this.byAccount.delete(account);
  }

  async find(account: string, nowMs: number): Promise<Ban | undefined> {
    return this.isBanned(account, nowMs) ? this.byAccount.get(account) : undefined;
  }

  async among(accounts: readonly string[], nowMs: number): Promise<string[]> {
    return accounts.filter((account) => this.isBanned(account, nowMs));
  }

  async list(after: string, limit: number, nowMs: number): Promise<Ban[]> {
    const found = [...this.byAccount.values()].filter((ban) => ban.account > after && isInForce(ban, nowMs));
    return found.sort((a, b) => (a.account < b.account ? -1 : 1)).slice(0, limit);
  }

  private isBanned(account: string, nowMs: number): boolean {
    const ban = this.byAccount.get(account);
    return ban !== undefined && isInForce(ban, nowMs);
  }
}
