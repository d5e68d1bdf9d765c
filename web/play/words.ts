import { type Closed, type CloseReason, RefusalReason, type Refused, type RequestFailureReason } from "zoneline/client";

const REFUSALS: Partial<Record<RefusalReason, string>> = {
  [RefusalReason.CHANNEL_FULL]: "That channel is full.",
  [RefusalReason.LEVEL_FULL]: "That level is full.",
  [RefusalReason.LEVEL_CLOSED]: "Only the game can take you to that level.",
  [RefusalReason.ALREADY_THERE]: "You are already there.",
  [RefusalReason.NOT_SEATED]: "You must be in a level for that.",
  [RefusalReason.TOO_LONG]: "That is too long.",
  [RefusalReason.VETOED]: "The game does not allow that now.",
  [RefusalReason.UNAVAILABLE]: "The server cannot do that just now.",
  [RefusalReason.ROOM_FAILED]: "That level has a fault.",
  [RefusalReason.TOO_FREQUENT]: "Slow down a little.",
  [RefusalReason.CHAT_BUSY]: "That chat is too busy just now.",
  [RefusalReason.NO_CHARACTER]: "Play a character first.",
  [RefusalReason.COOLDOWN]: "You cannot switch just yet.",
};

const CLOSES: Partial<Record<CloseReason, string>> = {
  closed_by_client: "You left the game.",
  unreachable: "The game server cannot be reached.",
  connection_lost: "The connection was lost.",
  dead_link: "The connection went silent.",
  slow_reader: "The connection was too slow to keep up.",
  bad_name: "The server did not accept that name.",
  wrong_version: "The server runs another version of the game.",
  game_error: "The game had a fault. The server’s log has the error.",
  server_error: "The server had a fault. Its log has the error.",
  login_failed: "The server could not finish the login. Its log says why.",
  unauthorized: "The server did not accept that token.",
  kicked: "You were removed from the game.",
  banned: "Your account is banned.",
  replaced: "Your account logged in somewhere else.",
  shutdown: "The server has shut down.",
  server_full: "The server is full.",
};

const FAILURES: Record<RequestFailureReason, string> = {
  invalid: "The game has no request hook for it.",
  not_seated: "The player is not on that level.",
  busy: "Too many requests are waiting for their replies.",
  threw: "The hook threw. The server’s log has the error.",
  ran: "It ran, but its reply was lost.",
  may_have_run: "The server forgot this login, and cannot tell whether it ran.",
  other_character: "The login has changed character.",
  too_large: "It is larger than a message may be.",
  disconnected: "The page is not connected.",
};

/** `virus_war` and `VIRUS_WAR` both give "Virus War". */
export function titleOf(identifier: string): string {
  return identifier
    .toLowerCase()
    .replaceAll("_", " ")
    .replace(/(?<=^| )./gu, (initial) => initial.toUpperCase());
}

export function refusalText({ reason, detail, retryAfterMs }: Refused): string {
  const why = detail || REFUSALS[reason] || "The server refused that.";
  return retryAfterMs > 0 ? `${why} Try again in ${Math.ceil(retryAfterMs / 1000)} s.` : why;
}

export function failureText(why: RequestFailureReason): string {
  return `request failed: ${why}. ${FAILURES[why]}`;
}

export function closeText({ reason, code, detail }: Closed): string {
  if (reason === "token_failed") return `The page got no token. ${detail}.`;
  return CLOSES[reason] ?? `The connection was closed: ${reason.replaceAll("_", " ")}${code ? ` (code ${code})` : ""}.`;
}
