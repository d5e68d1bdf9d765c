// Each player wanders at 5 m/s and reports every 90 to 110 ms. In a battle or a siege, each also casts once a second.
// The task `request` makes a request in place of the cast.
#include "driver.h"

#include <math.h>
#include <string.h>

enum { SHORTEST_GAP_MS = 90, LONGEST_GAP_MS = 110, STRIDE_CM = 50, SHARPEST_TURN = 10, WHEEL_MS = 128 };

// Who is due in each coming millisecond.
static Player *wheel[WHEEL_MS];
static int64_t wheel_ms;
static int32_t least_cm, most_cm;
static int caster_count;
static bool has_pillars, is_huddle, is_requesting;

static void schedule(Player *player, int delay_ms) {
  Player **due = &wheel[(wheel_ms + delay_ms) % WHEEL_MS];
  player->next_due = *due;
  *due = player;
}

static bool inside(int32_t cm) { return cm >= least_cm && cm <= most_cm; }

// The pillars of variants/terrain.ts, with half a metre to spare.
static bool by_pillar(int32_t cm) {
  int32_t into_square_cm = (cm - least_cm) % 1000;
  return into_square_cm > 350 && into_square_cm < 650;
}

// Never 0: every field changes in every move, since Colyseus would leave out one that did not.
static int32_t stride(double share) {
  int32_t cm = lround(STRIDE_CM * share);
  return cm ? cm : 1;
}

// Bouncing off the edges keeps a crowd evenly spread.
static void advance(Pose *pose) {
  int turn = 1 + random_below(SHARPEST_TURN);
  int yaw = pose->yaw + (random_below(2) ? turn : -turn);
  int32_t dx = stride(cos(yaw * M_PI / 180)), dy = stride(sin(yaw * M_PI / 180));
  if (!inside(pose->x + dx)) dx = -dx, yaw = 180 - yaw;
  if (!inside(pose->y + dy)) dy = -dy, yaw = -yaw;
  if (has_pillars && by_pillar(pose->x + dx) && by_pillar(pose->y + dy)) dx = -dx, dy = -dy, yaw += 180;
  *pose = (Pose){pose->x + dx, pose->y + dy, (pose->z + 1) % STEPS, (yaw + 720) % 360};
}

static void move(Player *player) {
  uint8_t message[64];
  advance(&player->pose);
  player->steps[player->pose.z] = (Step){.pose = player->pose, .sent_us = now_us()};
  send_message(player, message, protocol->write_move(player, message));
  if (is_huddle) mark_near_probes(player);
}

// Multiplying by a number coprime to 1,000 gives each player one millisecond of the second, far from their neighbours'.
static void send_due_casts(void) {
  for (int index = wheel_ms * 337 % 1000; index < caster_count; index += 1000) {
    if (is_requesting) {
      send_request(&players[index]);
      continue;
    }
    uint8_t message[64];
    int target = is_huddle ? nearest_to(&players[index]) : NO_TARGET;
    send_message(&players[index], message, protocol->write_cast(&players[index], target, message));
  }
}

void start_walking(int player_count, int32_t min_cm, int32_t max_cm, const char *task) {
  bool is_siege = strcmp(task, "siege") == 0;
  is_requesting = strcmp(task, "request") == 0;
  caster_count = is_siege || is_requesting || strcmp(task, "cast") == 0 ? player_count : 0;
  is_huddle = is_siege || strcmp(task, "huddle") == 0;
  if (is_huddle) start_neighbours(player_count);
  has_pillars = strcmp(task, "avoid-pillars") == 0;
  least_cm = min_cm;
  most_cm = max_cm;
  memset(wheel, 0, sizeof wheel);
  wheel_ms = now_us() / 1000;
  for (int index = 0; index < player_count; index++) {
    schedule(&players[index], random_below((SHORTEST_GAP_MS + LONGEST_GAP_MS) / 2));
  }
}

void send_due_moves(void) {
  for (int64_t now_ms = now_us() / 1000; wheel_ms <= now_ms; wheel_ms++) {
    send_due_casts();
    Player **due = &wheel[wheel_ms % WHEEL_MS];
    while (*due) {
      Player *player = *due;
      *due = player->next_due;
      move(player);
      traffic.moves++;
      schedule(player, SHORTEST_GAP_MS + random_below(LONGEST_GAP_MS - SHORTEST_GAP_MS + 1));
    }
  }
}
