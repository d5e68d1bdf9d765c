import type { Player, PlayerData } from "../game/game.js";
import { ORIGIN } from "../game/pose.js";
import { RefusalReason } from "../gen/zoneline/v1/codes_pb.js";
import { ObjectType } from "../gen/zoneline/v1/world_pb.js";
import type { Journal } from "../persistence/journal.js";
import type { RecordPort } from "../records/records.js";
import type { MessageSender } from "./message-sender.js";
import { playerTransactor } from "./player-transactor.js";
import type { RoomPlayer } from "./port.js";

function nothing(): void {}

/** The handle that a posted job is given when it cannot wait for its player to be in a room. They have no body to act on. */
export function absentPlayer(
  player: RoomPlayer,
  sender: MessageSender,
  { journal, records }: { journal: Journal; records: RecordPort },
): Player {
  const { id, name, account, roles, roundTripMs } = player;
  return {
    ...{ id, name, account, roles, roundTripMs, isPlayer: true, type: ObjectType.PLAYER },
    ...{ present: false, connected: false, carried: false, level: "", channel: 0, position: ORIGIN, state: undefined },
    ...{ topSpeedCmPerSecond: 0, ignoresTerrain: false },
    ...{ setState: nothing, setVisibility: nothing, refreshVisibility: nothing, teleport: nothing },
    ...{ walking: false, walkTo: nothing, push: nothing, root: nothing, stop: nothing },
    ...{ send: nothing, setPrivateState: nothing, kick: nothing, hold: nothing, focusOn: nothing },
    ...player.characterActions,
    character: player.character,
    get accountData(): PlayerData {
      return journal.read(player.accountOwner);
    },
    get data(): PlayerData {
      return journal.read(player.dataOwner);
    },
    setPrivateStateOf: (handler, state) => sender.setStateOf(handler, player, state),
    post: (job) => sender.post(player, job),
    transact: records.transactFor<[Player]>(playerTransactor(player)),
    save: () => player.save(),
    addToTrail: (kind, detail = "") => journal.defer(() => player.trail.add(kind, detail)),
    transfer: (_destination, refused) => refused?.(RefusalReason.NOT_SEATED),
  };
}
