// The load driver. It is in C because it has one core, as the server does, and must outlast it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  MOST_PLAYERS = 16000,
  MOST_PROBES = 512,
  // In a cast, for the server to choose.
  NO_TARGET = -1,
  // A player's z counts their moves up to this and wraps, so whoever sees a position knows which move made it.
  STEPS = 64,
  // In a sighting, an object that is no player.
  MONSTER = -1,
  MOST_UNANSWERED = 64,
  LATENCY_BUCKET_US = 100,
  LATENCY_BUCKETS = 100000,
};

typedef struct {
  int32_t x, y, z, yaw;
} Pose;

typedef struct {
  Pose pose;
  int64_t sent_us;
} Step;

// Another player or a monster, as one client has been told of them.
typedef struct {
  Pose pose;
  int player;
  int last_step;
} Sighting;

typedef struct Player {
  int index, socket;
  // Null without TLS.
  struct ssl_st *tls;
  char *path;
  enum { HANDSHAKING, UPGRADING, JOINING, SEATED, GONE } state;
  // A probe decodes all that it is sent. The rest stop once they know where they stand, and only count.
  bool probe;
  int probe_number;
  // By the server's own small number for an object. Null once this player has stopped decoding.
  Sighting *view;
  // What the protocol must remember: Zoneline's visit, or the references of Colyseus's two maps.
  uint32_t tokens[2];
  uint8_t *unread;
  size_t unread_bytes;
  struct Player *next_due;
  Pose pose;
  Step steps[STEPS];
  // In a huddle, for each probe, a bit for each step at which the player was not among its nearest 40.
  uint64_t far_steps[MOST_PROBES];
  // Zoneline's requests: the login's number, the last ID sent, and when each was sent, or 0 once it is answered.
  uint64_t session;
  uint32_t last_request;
  int64_t requested_us[MOST_UNANSWERED];
} Player;

typedef struct {
  const uint8_t *at, *end;
} Bytes;

typedef struct {
  void (*opened)(Player *);
  void (*received)(Player *, Bytes);
  // Writes the player's pose as a message, and returns its end.
  uint8_t *(*write_move)(const Player *, uint8_t *into);
  uint8_t *(*write_cast)(const Player *, int target, uint8_t *into);
} Protocol;

// Counted over the measured window.
typedef struct {
  int64_t frames, bytes, moves;
  // As probes saw them.
  int64_t hits, monster_steps, moves_seen, stalest_us;
  // Of all the moves, or in a huddle, of those by the nearest 40.
  uint32_t latencies[LATENCY_BUCKETS];
  uint32_t reply_latencies[LATENCY_BUCKETS];
} Traffic;

// Counted from the start.
typedef struct {
  int corrections, mismatches, disconnects;
} Faults;

// main.c
extern Player players[MOST_PLAYERS];
extern const Protocol *protocol;
extern Traffic traffic;
extern Faults faults;
extern int joining;
int64_t now_us(void);
void count_latency(uint32_t *latencies, int64_t waited_us);
uint32_t random_below(uint32_t limit);
_Noreturn void fail(const char *what);

// stream.c
void use_tls(void);
void start_stream(Player *);
int shake_hands(Player *);
bool write_stream(Player *, const void *bytes, size_t count);
long read_stream(Player *, uint8_t *into, size_t room);
bool has_buffered(const Player *);

// socket.c
void start_polling(void);
void open_socket(Player *, int port, const char *path);
void send_message(Player *, const uint8_t *start, const uint8_t *end);
void poll_sockets(void);
uint8_t take_byte(Bytes *);
Bytes take_bytes(Bytes *, size_t count);

// walker.c
void start_walking(int player_count, int32_t min_cm, int32_t max_cm, const char *task);
void send_due_moves(void);

// neighbours.c
void start_neighbours(int player_count);
void mark_near_probes(Player *);
int nearest_to(const Player *);

// probe.c
void open_view(Player *);
void close_view(Player *);
Sighting *sighting(Player *, uint64_t number);
int player_named(Bytes name);
void saw_spawn(Player *, Sighting *);
void saw_move(Player *, Sighting *);
void take_seat(Player *, Pose);

// zoneline.c
void send_request(Player *);

extern const Protocol zoneline_protocol, differences_protocol, colyseus_protocol, floor_protocol;
