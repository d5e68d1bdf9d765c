// What a decoding client makes of what it sees, whatever the protocol.
#include "driver.h"

#include <stdlib.h>
#include <string.h>

// A server may number a few things besides players.
enum { VIEW_SIZE = MOST_PLAYERS + 16 };

void open_view(Player *player) { player->view = calloc(VIEW_SIZE, sizeof(Sighting)); }

void close_view(Player *player) {
  free(player->view);
  player->view = NULL;
}

Sighting *sighting(Player *player, uint64_t number) {
  if (number >= VIEW_SIZE) fail("an object's number is out of range");
  return &player->view[number];
}

// A player's name is their index, and a monster's starts with a letter.
int player_named(Bytes name) {
  if (name.at < name.end && *name.at > '9') return MONSTER;
  unsigned index = 0;
  while (name.at < name.end) index = index * 10 + (take_byte(&name) - '0');
  if (index >= MOST_PLAYERS) fail("a player has an unknown name");
  return index;
}

void take_seat(Player *player, Pose pose) {
  player->state = SEATED;
  player->pose = pose;
  player->pose.yaw = random_below(360);
  joining--;
}

void saw_spawn(Player *player, Sighting *seen) {
  seen->last_step = (uint32_t)seen->pose.z % STEPS;
  if (seen->player == player->index && player->state == JOINING) take_seat(player, seen->pose);
}

void saw_move(Player *player, Sighting *seen) {
  if (seen->player == MONSTER) {
    traffic.monster_steps++;
    return;
  }
  int step = (uint32_t)seen->pose.z % STEPS;
  if (seen->player == player->index || seen->pose.z == seen->last_step) return;
  const Step *steps = players[seen->player].steps;
  if (memcmp(&steps[step].pose, &seen->pose, sizeof(Pose))) faults.mismatches++;

  // A move that a later one overtook waited until now, and counts too.
  int64_t seen_us = now_us(), longest_us = seen_us - steps[(seen->last_step + 1) % STEPS].sent_us;
  if (longest_us > traffic.stalest_us) traffic.stalest_us = longest_us;
  uint64_t far_steps = players[seen->player].far_steps[player->probe_number];
  while (seen->last_step != step) {
    seen->last_step = (seen->last_step + 1) % STEPS;
    traffic.moves_seen++;
    if (!(far_steps >> seen->last_step & 1)) count_latency(traffic.latencies, seen_us - steps[seen->last_step].sent_us);
  }
}
