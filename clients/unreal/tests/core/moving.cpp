#include <cmath>

#include "fixture.h"

/// The x at which object 2 is shown, every 25 ms from now.
static std::vector<double> film(Fixture& fixture, int frames) {
  std::vector<double> xs;
  while (frames-- > 0) {
    fixture.advance(25);
    xs.push_back(std::round(fixture.client.pose_of(*fixture.client.find(2)).x));
  }
  return xs;
}

/// Object 2 takes a step, after a wait.
static void step(Fixture& fixture, double wait_ms, int dx, int dyaw = 0, double late_ms = 0) {
  fixture.advance(wait_ms);
  fixture.deliver(Frame().step(fixture.time_ms - late_ms, dx, dyaw));
}

TEST("one move goes out at once, and of those that follow within a tick only the last") {
  Fixture fixture;
  fixture.sit();
  for (const double x : {101.4, 102.0, 102.6}) fixture.client.move({x});
  fixture.advance(49);
  EXPECT_EQ(fixture.wire(), "move x=101 z=0 after=0 visit=7");
  EXPECT_EQ(fixture.client.pose_of(*fixture.client.find(1)).x, 102.6);
  fixture.advance(1);
  fixture.advance(500);
  EXPECT_EQ(fixture.wire(), "move x=103 z=0 after=0 visit=7");
}

TEST("a steady walker sends a move for every tick, though its frames fall between them") {
  Fixture fixture;
  fixture.sit();
  for (int frame = 0; frame < 6; ++frame) {
    fixture.client.move({200.0 + frame});
    fixture.time_ms += 40;
  }
  EXPECT_EQ(fixture.wire(), "move x=200 z=0 after=0 visit=7", "move x=202 z=0 after=0 visit=7",
            "move x=203 z=0 after=0 visit=7", "move x=204 z=0 after=0 visit=7", "move x=205 z=0 after=0 visit=7");
}

TEST("a correction drops the waiting move, and its number rides on moves until the next room") {
  Fixture fixture;
  fixture.sit();
  for (const double x : {101, 999}) fixture.client.move({x});
  fixture.forget();
  fixture.deliver(Frame().correction(50, 3));
  fixture.advance(50);
  fixture.client.move({fixture.client.position()->x + 1});
  fixture.deliver(Frame().seat());
  fixture.advance(50);
  fixture.client.move({fixture.client.position()->x + 1});
  EXPECT_EQ(fixture.wire(), "move x=51 z=0 after=3 visit=7", "move x=101 z=0 after=0 visit=7");
}

TEST("a waiting move goes out ahead of a game message") {
  Fixture fixture;
  fixture.sit();
  for (const double x : {101, 102}) fixture.client.move({x});
  fixture.client.send_game(v1::Ping{1}, "shop");
  EXPECT_EQ(fixture.wire(), "move x=101 z=0 after=0 visit=7", "move x=102 z=0 after=0 visit=7",
            "game visit=7 handler=shop");
}

TEST("a pose or a text that the wire cannot carry is not sent") {
  Fixture fixture;
  fixture.sit();
  for (const zoneline::Pose& pose : {zoneline::Pose{NAN}, {0, 2147483648.0}, {0, 0, -INFINITY}, {0, 0, 0, 0, 65536}}) {
    EXPECT(!fixture.client.move(pose));
  }
  EXPECT(!fixture.client.chat("\xc3"));
  EXPECT_EQ(fixture.wire());
}

TEST("what cannot be sent is named in a warning, from a poll, at most once a second") {
  Fixture fixture;
  fixture.sit();
  for (int frame = 0; frame < 3; ++frame) fixture.client.move({0, 0, 0, 0, static_cast<std::uint32_t>(-1)});
  EXPECT_EQ(fixture.events());
  fixture.advance(1000);
  EXPECT_EQ(fixture.events(), "A move was not sent: animation must be from 0 to 65535, not -1");
  fixture.client.chat("\xc3");
  fixture.advance(0);
  EXPECT(fixture.events().at(0).find("UTF-8") != std::string::npos);
}

TEST("a step across the whole range of a coordinate wraps") {
  Fixture fixture;
  fixture.sit();
  step(fixture, 50, INT32_MAX);
  step(fixture, 50, 1);
  EXPECT_EQ(fixture.client.find(2)->pose.x, INT32_MIN);
}

TEST("an object that moves every other tick is shown at an even speed after its first step") {
  Fixture fixture;
  fixture.sit();
  step(fixture, 100, 40);
  EXPECT_EQ(film(fixture, 4), 0, 0, 0, 0);
  step(fixture, 0, 40);
  EXPECT_EQ(film(fixture, 4), 20, 40, 50, 60);
  step(fixture, 0, 40);
  EXPECT_EQ(film(fixture, 7), 70, 80, 90, 100, 110, 120, 120);
}

TEST("after a long rest an object neither jumps nor slides slowly") {
  Fixture fixture;
  fixture.sit();
  step(fixture, 4000, 40);
  EXPECT_EQ(film(fixture, 7), 0, 0, 0, 0, 20, 40, 40);
}

TEST("a late tick does not make an object jump") {
  Fixture fixture;
  fixture.sit();
  step(fixture, 200, 40, 0, 100);
  EXPECT_EQ(film(fixture, 3), 12, 32, 40);
}

TEST("a teleport is not shown as a flight") {
  Fixture fixture;
  fixture.sit();
  step(fixture, 50, 5000);
  EXPECT_EQ(film(fixture, 6), 0, 0, 0, 0, 0, 5000);
}

TEST("a turn goes the short way round") {
  Fixture fixture;
  fixture.sit();
  step(fixture, 50, 0, 340);
  fixture.advance(125);
  EXPECT_EQ(fixture.client.pose_of(*fixture.client.find(2)).yaw, -10);
}

TEST("the clock estimate runs on between ticks, barely follows a late one, and starts afresh on a new link") {
  Fixture fixture;
  fixture.sit();
  fixture.advance(400);
  EXPECT_EQ(fixture.client.server_time_ms().value(), 50400);
  step(fixture, 0, 40, 0, 300);
  EXPECT_EQ(fixture.client.server_time_ms().value(), 50380);
  fixture.come_back(Frame().welcome("key", true));
  EXPECT(!fixture.client.server_time_ms());
  EXPECT_EQ(film(fixture, 1), 40);
}
