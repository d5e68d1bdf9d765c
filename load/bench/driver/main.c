// usage: driver zoneline|differences|colyseus|floor ws|wss PORT SERVER_PID MIN_CM MAX_CM walk|cast|huddle|siege|avoid-pillars|request
// It reads commands, one a line, and ends with its input:
//   join PATH PROBE           connects one more player, who is a probe if PROBE is 1
//   wait                      prints a line of JSON once nobody is still joining
//   walk WARM_MS MEASURE_MS   everyone walks. It prints {} after the first stretch, and figures after the second
#include "driver.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

Player players[MOST_PLAYERS];
const Protocol *protocol;
Traffic traffic;
Faults faults;
int joining;

static int player_count, probe_count, port, min_cm, max_cm;
static const char *task;
static clockid_t server_clock;

_Noreturn void fail(const char *what) {
  fprintf(stderr, "driver: %s%s%s\n", what, errno ? ": " : "", errno ? strerror(errno) : "");
  exit(1);
}

static int64_t read_us(clockid_t clock) {
  struct timespec time;
  if (clock_gettime(clock, &time)) fail("the server has gone");
  return time.tv_sec * INT64_C(1000000) + time.tv_nsec / 1000;
}

int64_t now_us(void) { return read_us(CLOCK_MONOTONIC); }

uint32_t random_below(uint32_t limit) { return (uint32_t)random() % limit; }

static void join(const char *path, bool probe) {
  if (player_count == MOST_PLAYERS) fail("too many players");
  Player *player = &players[player_count];
  player->index = player_count++;
  player->probe = probe;
  probe_count += probe;
  joining++;
  open_view(player);
  open_socket(player, port, path);
}

static void walk_for(int duration_ms) {
  for (int64_t end_us = now_us() + duration_ms * INT64_C(1000); now_us() < end_us;) {
    send_due_moves();
    poll_sockets();
  }
}

void count_latency(uint32_t *latencies, int64_t waited_us) {
  int64_t bucket = waited_us / LATENCY_BUCKET_US;
  latencies[bucket < LATENCY_BUCKETS ? bucket : LATENCY_BUCKETS - 1]++;
}

static int64_t total_of(const uint32_t *latencies) {
  int64_t total = 0;
  for (int bucket = 0; bucket < LATENCY_BUCKETS; bucket++) total += latencies[bucket];
  return total;
}

static void print_percentile(const char *name, const uint32_t *latencies, double share) {
  int64_t total = total_of(latencies), below = 0;
  if (total == 0) return;
  int buckets = 0;
  while (below < total * share) below += latencies[buckets++];
  printf(",\"%s\":%.1f", name, buckets * LATENCY_BUCKET_US / 1000.0);
}

static void walk(int warm_ms, int measure_ms) {
  start_walking(player_count, min_cm, max_cm, task);
  walk_for(warm_ms);
  puts("{}");
  fflush(stdout);
  memset(&traffic, 0, sizeof traffic);
  int64_t start_us = now_us(), server_us = read_us(server_clock), driver_us = read_us(CLOCK_PROCESS_CPUTIME_ID);
  walk_for(measure_ms);
  printf("{\"elapsedUs\":%" PRId64 ",\"serverCpuUs\":%" PRId64 ",\"driverCpuUs\":%" PRId64, now_us() - start_us,
         read_us(server_clock) - server_us, read_us(CLOCK_PROCESS_CPUTIME_ID) - driver_us);
  printf(",\"frames\":%" PRId64 ",\"bytes\":%" PRId64 ",\"moves\":%" PRId64, traffic.frames, traffic.bytes,
         traffic.moves);
  printf(",\"seenByProbe\":%" PRId64, probe_count ? traffic.moves_seen / probe_count : 0);
  int64_t probes = probe_count ? probe_count : 1;
  printf(",\"hits\":%" PRId64 ",\"monsterSteps\":%" PRId64, traffic.hits / probes, traffic.monster_steps / probes);
  print_percentile("p50Ms", traffic.latencies, 0.5);
  print_percentile("p99Ms", traffic.latencies, 0.99);
  print_percentile("replyP50Ms", traffic.reply_latencies, 0.5);
  print_percentile("replyP99Ms", traffic.reply_latencies, 0.99);
  printf(",\"replies\":%" PRId64, total_of(traffic.reply_latencies));
  if (traffic.moves_seen) printf(",\"stalestMs\":%.0f", traffic.stalest_us / 1000.0);
  printf(",\"corrections\":%d,\"mismatches\":%d,\"disconnects\":%d}\n", faults.corrections, faults.mismatches,
         faults.disconnects);
}

static void obey(const char *command) {
  char path[256];
  int probe, warm_ms, measure_ms;
  if (sscanf(command, "join %255s %d", path, &probe) == 2) {
    join(path, probe);
  } else if (sscanf(command, "walk %d %d", &warm_ms, &measure_ms) == 2) {
    walk(warm_ms, measure_ms);
  } else if (strcmp(command, "wait") == 0) {
    while (joining > 0) poll_sockets();
    printf("{\"disconnects\":%d}\n", faults.disconnects);
  } else {
    fail("unknown command");
  }
  fflush(stdout);
}

int main(int argc, char **argv) {
  if (argc != 8) fail("usage: driver zoneline|differences|colyseus|floor ws|wss PORT SERVER_PID MIN_CM MAX_CM TASK");
  if (strcmp(argv[1], "zoneline") == 0) protocol = &zoneline_protocol;
  else if (strcmp(argv[1], "differences") == 0) protocol = &differences_protocol;
  else if (strcmp(argv[1], "colyseus") == 0) protocol = &colyseus_protocol;
  else protocol = &floor_protocol;
  if (strcmp(argv[2], "wss") == 0) use_tls();
  port = atoi(argv[3]);
  if ((errno = clock_getcpuclockid(atoi(argv[4]), &server_clock))) fail("cannot read the server's CPU time");
  min_cm = atoi(argv[5]);
  max_cm = atoi(argv[6]);
  task = argv[7];
  start_polling();

  // Pings need their answers between commands too.
  fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
  char command[512];
  size_t length = 0;
  for (;;) {
    int next = getchar();
    if (next == '\n') {
      command[length] = 0;
      length = errno = 0;
      obey(command);
    } else if (next != EOF) {
      if (length < sizeof command - 1) command[length++] = next;
    } else if (feof(stdin)) {
      return 0;
    } else {
      clearerr(stdin);
      poll_sockets();
    }
  }
}
