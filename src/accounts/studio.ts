// What a studio may supply about its players, beside its games.

import { z } from "zod";
import { MAX_KEY_LENGTH } from "../game/checks.js";
import type { Destination, Identity, Migrations, Party } from "../game/game.js";
import type { SavedPlace } from "../persistence/storage.js";
import type { Store } from "../persistence/store.js";

const MAX_ACCOUNT_LENGTH = 256;
const MAX_ROLES = 256;
const MAX_ROLE_LENGTH = 256;

export const partySchema = z.object({ key: z.string().min(1).max(MAX_KEY_LENGTH), size: z.int().min(1) });

export const loginSchema = z.object({
  account: z.string().min(1).max(MAX_ACCOUNT_LENGTH),
  name: z.string().optional(),
  party: partySchema.optional(),
  roles: z.array(z.string().max(MAX_ROLE_LENGTH)).max(MAX_ROLES).optional(),
});

export interface Credentials {
  readonly token: string;
  readonly name: string;
  readonly address: string;
}

export interface Login {
  readonly account: string;
  /** Beats the name in `hello`. */
  readonly name?: string | undefined;
  readonly party?: Party | undefined;
  /** Games and shared handlers read these as `player.roles`. */
  readonly roles?: readonly string[] | undefined;
}

/** Resolves undefined for bad credentials. A throw means "cannot tell now", and the client may try again. */
export type Authenticate = (credentials: Credentials) => Promise<Login | undefined>;

/**
 * Where a player starts, once their data has loaded. Undefined leaves them unseated. `last` is where they last were in
 * a public channel, if that level is still there. It has no position if the spot is gone.
 */
export type Place = (
  player: Identity,
  last: (Destination & { readonly level: string }) | undefined,
) => Destination | undefined;

/** The party that a player travels with, asked at each join. `asked` is the client's word, to check or to ignore. */
export type PartyOf = (player: Identity, asked: Party | undefined) => Party | undefined;

/** Unlike a saved place, it may be in a private instance. */
export type FormerPlace = SavedPlace & Pick<Destination, "instanceKey">;

export interface Studio {
  readonly authenticate?: Authenticate | undefined;
  readonly allowGuests: boolean;
  readonly store?: Store | undefined;
  readonly migrations?: Migrations | undefined;
  readonly place?: Place | undefined;
  /** Where `zoneline dev` puts back an account that its restart closed. It is asked before `place`. */
  readonly returnTo?: ((player: Identity) => FormerPlace | undefined) | undefined;
  readonly party?: PartyOf | undefined;
  readonly gameVersion?: string | undefined;
}
