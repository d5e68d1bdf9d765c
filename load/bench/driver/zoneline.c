// Zoneline's protocol, with the field numbers of proto/zoneline/v1 and of the field game.
#include "driver.h"

#include <stdio.h>

enum { VARINT = 0, DELIMITED = 2 };
enum { CLIENT_HELLO = 1, CLIENT_JOIN = 2, CLIENT_MOVE = 4, CLIENT_GAME = 6, CLIENT_REQUEST = 9 };
enum { SERVER_JOINED = 2, SERVER_TICK = 4, SERVER_GAME = 6, SERVER_CORRECTION = 9, SERVER_REFUSED = 10 };
enum { SERVER_WELCOME = 1, SERVER_REPLY = 14, WELCOME_SESSION = 7, REPLY_ID = 1, REPLY_FAILURE = 3 };
enum { REQUEST_ID = 1, REQUEST_HANDLER = 3, REQUEST_SESSION = 5, REQUEST_ANSWERED_BELOW = 7 };
enum { HELLO_NAME = 1, HELLO_READS_ABSOLUTE_ROWS = 7, JOIN_LEVEL_TYPE = 1, JOINED_VISIT = 3 };
enum { MOVE_POS_INFO = 1, MOVE_LAST_CORRECTION = 2, MOVE_VISIT = 3 };
enum { GAME_PAYLOAD = 1, GAME_VISIT = 3, REQUEST_CAST = 1, CAST_TARGET_ID = 1, EVENT_HIT = 1 };
enum { TICK_SPAWNS = 2, TICK_SLOTS = 4, TICK_DX, TICK_DY, TICK_DZ, TICK_DYAW, TICK_ABSOLUTE_ROWS = 11, TICK_ORIGIN };
enum { OBJECT_POS_INFO = 2, OBJECT_NAME = 6, OBJECT_SLOT = 7 };
enum { POS_X = 1, POS_Y, POS_Z, POS_YAW, FIELDS = 16 };

typedef struct {
  uint64_t number, value;
  Bytes bytes;
} Field;

// 0 once the bytes run out, which is what a column that was left out means.
static uint64_t take_varint(Bytes *bytes) {
  uint64_t value = 0;
  for (int shift = 0; bytes->at < bytes->end && shift < 64; shift += 7) {
    uint8_t byte = *bytes->at++;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

static int32_t from_zigzag(uint32_t value) { return (value >> 1) ^ -(value & 1); }

static uint32_t to_zigzag(int32_t value) { return ((uint32_t)value << 1) ^ (value >> 31); }

static Field take_field(Bytes *message) {
  uint64_t tag = take_varint(message);
  Field field = {.number = tag >> 3, .value = take_varint(message)};
  if ((tag & 7) == DELIMITED) field.bytes = take_bytes(message, field.value);
  return field;
}

// A message's fields by number, with the last of any that repeats.
static void read_fields(Bytes message, Field fields[FIELDS]) {
  while (message.at < message.end) {
    Field field = take_field(&message);
    if (field.number < FIELDS) fields[field.number] = field;
  }
}

static Pose read_pose(Bytes message) {
  Field pos[FIELDS] = {0};
  read_fields(message, pos);
  return (Pose){from_zigzag(pos[POS_X].value), from_zigzag(pos[POS_Y].value), from_zigzag(pos[POS_Z].value),
                from_zigzag(pos[POS_YAW].value)};
}

static void read_spawn(Player *player, Bytes message) {
  Field object[FIELDS] = {0};
  read_fields(message, object);
  Sighting *seen = sighting(player, object[OBJECT_SLOT].value);
  seen->player = player_named(object[OBJECT_NAME].bytes);
  seen->pose = read_pose(object[OBJECT_POS_INFO].bytes);
  saw_spawn(player, seen);
}

static void read_tick(Player *player, Bytes message) {
  Bytes columns[FIELDS] = {0};
  uint64_t absolute_rows = 0;
  while (message.at < message.end) {
    Field field = take_field(&message);
    if (field.number == TICK_SPAWNS) read_spawn(player, field.bytes);
    else if (field.number == TICK_ABSOLUTE_ROWS) absolute_rows = field.value;
    else if (field.number < FIELDS) columns[field.number] = field.bytes;
  }
  Pose origin = read_pose(columns[TICK_ORIGIN]);
  for (uint64_t row = 0; columns[TICK_SLOTS].at != columns[TICK_SLOTS].end; row++) {
    Sighting *seen = sighting(player, take_varint(&columns[TICK_SLOTS]));
    if (row < absolute_rows) seen->pose = origin;
    seen->pose.x += from_zigzag(take_varint(&columns[TICK_DX]));
    seen->pose.y += from_zigzag(take_varint(&columns[TICK_DY]));
    seen->pose.z += from_zigzag(take_varint(&columns[TICK_DZ]));
    seen->pose.yaw += from_zigzag(take_varint(&columns[TICK_DYAW]));
    saw_move(player, seen);
  }
}

static void read_reply(Player *player, Bytes message) {
  Field reply[FIELDS] = {0};
  read_fields(message, reply);
  if (reply[REPLY_FAILURE].value) fail("a request failed");
  int64_t *sent_us = &player->requested_us[reply[REPLY_ID].value % MOST_UNANSWERED];
  count_latency(traffic.reply_latencies, now_us() - *sent_us);
  *sent_us = 0;
}

static void received(Player *player, Bytes frame) {
  while (frame.at < frame.end) {
    Bytes packet = take_field(&frame).bytes;
    Field kind = take_field(&packet);
    if (kind.number == SERVER_TICK && player->view) {
      read_tick(player, kind.bytes);
    } else if (kind.number == SERVER_GAME && player->probe) {
      Bytes event = take_field(&kind.bytes).bytes;
      traffic.hits += take_field(&event).number == EVENT_HIT;
    } else if (kind.number == SERVER_REPLY) {
      read_reply(player, kind.bytes);
    } else if (kind.number == SERVER_WELCOME) {
      Field welcome[FIELDS] = {0};
      read_fields(kind.bytes, welcome);
      player->session = welcome[WELCOME_SESSION].value;
    } else if (kind.number == SERVER_JOINED) {
      Field joined[FIELDS] = {0};
      read_fields(kind.bytes, joined);
      player->tokens[0] = joined[JOINED_VISIT].value;
    } else if (kind.number == SERVER_CORRECTION) {
      faults.corrections++;
    } else if (kind.number == SERVER_REFUSED) {
      fail("Zoneline refused a join");
    }
  }
}

static uint8_t *write_number(uint8_t *at, int field, uint64_t value) {
  *at++ = field << 3 | VARINT;
  for (; value >= 0x80; value >>= 7) *at++ = value | 0x80;
  *at = value;
  return at + 1;
}

// Fills in the two bytes that were left at `start`, before a body of under 128.
static uint8_t *wrap(uint8_t *start, int field, uint8_t *end) {
  start[0] = field << 3 | DELIMITED;
  start[1] = end - start - 2;
  return end;
}

static void opened(Player *player) {
  uint8_t packet[32];
  uint8_t *name_end = packet + 4 + sprintf((char *)packet + 4, "%d", player->index);
  uint8_t *hello_end = wrap(packet + 2, HELLO_NAME, name_end);
  if (protocol == &zoneline_protocol) hello_end = write_number(hello_end, HELLO_READS_ABSOLUTE_ROWS, 1);
  send_message(player, packet, wrap(packet, CLIENT_HELLO, hello_end));
  send_message(player, packet, wrap(packet, CLIENT_JOIN, write_number(packet + 2, JOIN_LEVEL_TYPE, 1)));
}

// With the fields that Zoneline's own clients send.
static uint8_t *write_move(const Player *player, uint8_t *into) {
  uint8_t *at = write_number(into + 4, POS_X, to_zigzag(player->pose.x));
  at = write_number(at, POS_Y, to_zigzag(player->pose.y));
  at = write_number(at, POS_Z, to_zigzag(player->pose.z));
  at = write_number(at, POS_YAW, to_zigzag(player->pose.yaw));
  at = write_number(wrap(into + 2, MOVE_POS_INFO, at), MOVE_LAST_CORRECTION, 0);
  return wrap(into, CLIENT_MOVE, write_number(at, MOVE_VISIT, player->tokens[0]));
}

// With no target, it is at the nearest monster.
static uint8_t *write_cast(const Player *player, int target, uint8_t *into) {
  uint8_t *at = target == NO_TARGET ? into + 6 : write_number(into + 6, CAST_TARGET_ID, target);
  at = wrap(into + 2, GAME_PAYLOAD, wrap(into + 4, REQUEST_CAST, at));
  return wrap(into, CLIENT_GAME, write_number(at, GAME_VISIT, player->tokens[0]));
}

// To the handler in variants/characters.server.ts.
void send_request(Player *player) {
  uint32_t id = ++player->last_request, lowest = id < MOST_UNANSWERED ? 1 : id - MOST_UNANSWERED + 1;
  if (player->requested_us[id % MOST_UNANSWERED]) fail("a request had no reply");
  player->requested_us[id % MOST_UNANSWERED] = now_us();
  while (!player->requested_us[lowest % MOST_UNANSWERED]) lowest++;
  uint8_t packet[64];
  uint8_t *at = wrap(packet + 2, REQUEST_HANDLER, packet + 4 + sprintf((char *)packet + 4, "shop"));
  at = write_number(write_number(at, REQUEST_ID, id), REQUEST_SESSION, player->session);
  send_message(player, packet, wrap(packet, CLIENT_REQUEST, write_number(at, REQUEST_ANSWERED_BELOW, lowest)));
}

const Protocol zoneline_protocol = {opened, received, write_move, write_cast};

// A client that cannot read absolute rows.
const Protocol differences_protocol = {opened, received, write_move, write_cast};

// The floor gets the same moves, and has nothing to say about them.
static void sit_anywhere(Player *player) { take_seat(player, (Pose){0}); }

static void ignore(Player *player, Bytes frame) { (void)player, (void)frame; }

const Protocol floor_protocol = {sit_anywhere, ignore, write_move, write_cast};
