// Who stands near whom, by the positions that the players have really sent.
#include "driver.h"

#include <float.h>

enum { NEAREST = 40 };

// Apart from `players`, so that a scan of everyone stays in the cache.
static struct {
  float x, y;
} places[MOST_PLAYERS];
static int count;

// For each probe, the squared distance to its 40th nearest player.
static float reaches[MOST_PROBES];
static int probes[MOST_PROBES], probe_count;

static float distance(int a, int b) {
  float dx = places[a].x - places[b].x, dy = places[a].y - places[b].y;
  return dx * dx + dy * dy;
}

static void measure_reach(int probe) {
  float nearest[NEAREST];
  for (int rank = 0; rank < NEAREST; rank++) nearest[rank] = FLT_MAX;
  for (int other = 0; other < count; other++) {
    float away = distance(probes[probe], other);
    if (away >= nearest[NEAREST - 1] || other == probes[probe]) continue;
    int rank = NEAREST - 1;
    for (; rank > 0 && nearest[rank - 1] > away; rank--) nearest[rank] = nearest[rank - 1];
    nearest[rank] = away;
  }
  reaches[probe] = nearest[NEAREST - 1];
}

static void place(const Player *player) {
  places[player->index].x = player->pose.x;
  places[player->index].y = player->pose.y;
}

void start_neighbours(int player_count) {
  count = player_count;
  probe_count = 0;
  for (int index = 0; index < count; index++) {
    place(&players[index]);
    if (!players[index].probe) continue;
    if (probe_count == MOST_PROBES) fail("too many probes");
    players[index].probe_number = probe_count;
    probes[probe_count++] = index;
  }
  for (int probe = 0; probe < probe_count; probe++) measure_reach(probe);
}

void mark_near_probes(Player *player) {
  place(player);
  if (player->probe) measure_reach(player->probe_number);
  int step = player->pose.z;
  for (int probe = 0; probe < probe_count; probe++) {
    uint64_t is_far = distance(player->index, probes[probe]) > reaches[probe];
    player->far_steps[probe] = (player->far_steps[probe] & ~(1ull << step)) | is_far << step;
  }
}

int nearest_to(const Player *player) {
  int nearest = player->index;
  float least = FLT_MAX;
  for (int other = 0; other < count; other++) {
    float away = distance(player->index, other);
    if (away < least && other != player->index) least = away, nearest = other;
  }
  return nearest;
}
