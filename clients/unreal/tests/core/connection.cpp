#include "fixture.h"

static zoneline::Options at(Words urls) {
  zoneline::Options options;
  options.urls = std::move(urls);
  return options;
}

TEST("options that cannot work end in a close that says so, with no socket opened") {
  zoneline::Options bad_name = at({"ws://a"});
  bad_name.name = "\xff";
  for (const zoneline::Options& options :
       {at({}), at({"ws://a", "http://a"}), at({"ws://"}), at({"ws://a\r\n"}), bad_name}) {
    Fixture fixture;
    fixture.client.connect(options);
    fixture.client.join({kBase}, fixture.noting("join"));
    EXPECT_EQ(fixture.events());
    fixture.client.poll();
    EXPECT_EQ(fixture.events(), "closed bad_options", "join disconnected");
    EXPECT_EQ(fixture.wire());
  }
}

TEST("a first connection tries each address once, for 5 s at most") {
  Fixture fixture;
  fixture.dial(at({"ws://a", "WSS://b"}));
  EXPECT(!fixture.client.connect(at({"ws://c"})));
  fixture.drop();
  fixture.advance(4999);
  EXPECT_EQ(fixture.events());
  fixture.advance(1);
  EXPECT_EQ(fixture.wire(), "open ws://a", "open WSS://b", "close 4203");
  EXPECT_EQ(fixture.events(), "closed unreachable");
}

TEST("a close code is believed even if the open was never reported") {
  Fixture fixture;
  fixture.dial(at({"ws://a", "ws://b"}));
  fixture.drop(4100);
  EXPECT_EQ(fixture.events(), "closed unauthorized");
}

TEST("the range of a close code decides whether the client reconnects") {
  const std::pair<int, const char*> cases[] = {{4000, "closed malformed"},   {4199, "closed unknown_code"},
                                               {4200, "shutdown pause 250"}, {4299, "unknown_code pause 250"},
                                               {4102, "closed replaced"},    {1000, "connection_lost pause 250"}};
  for (const auto& [code, event] : cases) {
    Fixture fixture;
    fixture.connect();
    fixture.drop(code);
    EXPECT_EQ(fixture.events(), event);
  }
}

TEST("the pause doubles from 250 ms to 4 s, less up to half, until the tries run out") {
  for (const double jitter : {0.0, 1.0}) {
    Fixture fixture;
    zoneline::Options options;
    options.max_reconnects = 6;
    fixture.jitter = jitter;
    fixture.connect(options);
    for (const double ceiling_ms : {250, 500, 1000, 2000, 4000, 4000}) {
      fixture.drop();
      fixture.advance(ceiling_ms * (1 + jitter) / 2 - 1);
      EXPECT_EQ(fixture.wire());
      fixture.advance(1);
      EXPECT_EQ(fixture.wire(), "open ws://a");
    }
    fixture.drop();
    EXPECT_EQ(fixture.events().back(), "closed unreachable");
  }
}

TEST("the pause starts small again only after a link that lasted 5 s") {
  Fixture fixture;
  fixture.connect();
  for (const auto& [lasts_ms, pause_ms] : {std::pair{0, 250}, {4999, 500}, {5000, 250}}) {
    fixture.advance(lasts_ms);
    fixture.drop();
    EXPECT_EQ(fixture.events(), "connection_lost pause " + text_of(pause_ms));
    fixture.advance(pause_ms);
    fixture.deliver(Frame().welcome());
  }
}

TEST("each hello has a fresh token and the latest resume key") {
  Fixture fixture;
  zoneline::Options options;
  zoneline::TokenReply reply;
  options.token_provider = [&](zoneline::TokenReply given) { reply = given; };
  fixture.dial(options);
  for (const char* round : {"1", "2", "3"}) {
    reply(round);
    fixture.advance(0);
    fixture.deliver(Frame().welcome(round));
    fixture.drop();
    fixture.advance(4000);
  }
  EXPECT_EQ(fixture.wire(), "open ws://a", "hello token=1", "open ws://a", "hello token=2 key=1", "open ws://a",
            "hello token=3 key=2");
}

TEST("a token provider may fail, stay silent, or answer when the client is gone") {
  zoneline::Options options;
  zoneline::TokenReply reply;
  options.token_provider = [&](zoneline::TokenReply given) { reply = given; };
  {
    Fixture fixture;
    fixture.dial(options);
    reply(std::nullopt);
    fixture.advance(0);
    EXPECT_EQ(fixture.events(), "closed token_failed");
    fixture.dial(options);
    fixture.advance(14999);
    EXPECT_EQ(fixture.events());
    fixture.advance(1);
    EXPECT_EQ(fixture.events(), "closed token_failed");
    fixture.dial(options);
    EXPECT_EQ(fixture.wire());
  }
  reply("late");
}

TEST("a quiet link is pinged after 5 s and given up after 12 s, keeping the seat") {
  Fixture fixture;
  fixture.sit();
  fixture.advance(4999);
  EXPECT_EQ(fixture.wire());
  fixture.advance(1);
  fixture.advance(6999);
  EXPECT_EQ(fixture.wire(), "ping");
  fixture.advance(1);
  EXPECT_EQ(fixture.wire(), "close 4203");
  EXPECT_EQ(fixture.events(), "dead_link pause 250");
  EXPECT(fixture.client.seat() && !fixture.client.move({}) && !fixture.client.chat("hi"));
}

TEST("a link lives as long as its pings are answered") {
  Fixture fixture;
  fixture.connect();
  for (int round = 0; round < 5; ++round) {
    fixture.advance(5000);
    fixture.advance(6999);
    fixture.deliver(Frame().pong());
    EXPECT_EQ(fixture.wire(), "ping");
  }
  EXPECT_EQ(fixture.events());
}

TEST("a game that freezes keeps its link, even if it polls before the socket reports") {
  Fixture fixture;
  fixture.connect();
  fixture.advance(60000);
  fixture.time_ms += 60000;
  fixture.client.poll();
  fixture.deliver(Frame().pong());
  fixture.advance(0);
  EXPECT_EQ(fixture.wire(), "ping");
  EXPECT_EQ(fixture.events());
}

TEST("a slow login is waited for, without a ping, for 17 s") {
  Fixture fixture;
  fixture.dial();
  fixture.inbox->opened();
  for (const double ms : {0, 5000, 11999}) fixture.advance(ms);
  EXPECT_EQ(fixture.wire(), "open ws://a", "hello");
  fixture.advance(1);
  EXPECT_EQ(fixture.events(), "closed dead_link");
}

TEST("after a redirect, drops lead to the new node first and then to the others") {
  Fixture fixture;
  fixture.connect(at({"ws://a", "ws://b"}));
  fixture.deliver(Frame().redirect("ws://c"));
  fixture.deliver(Frame().welcome());
  EXPECT_EQ(fixture.wire(), "close 4300", "open ws://c", "hello with ticket");
  for (const char* next : {"open ws://c", "open ws://a", "open ws://b", "open ws://c"}) {
    fixture.drop();
    fixture.advance(4000);
    EXPECT_EQ(fixture.wire(), next);
  }
}

TEST("a redirect out of TLS, to no WebSocket, or a fifth in a row ends the client") {
  for (const Words& hops : {Words{"ws://b"}, Words{"https://b"}, Words(5, "wss://b")}) {
    Fixture fixture;
    fixture.connect(at({"wss://a"}));
    for (const std::string& url : hops) fixture.deliver(Frame().redirect(url));
    EXPECT_EQ(fixture.events(), "closed bad_redirect");
  }
}

TEST("a listener may poll or close the client in the middle of a tick, and nothing is left") {
  Fixture fixture;
  fixture.connect();
  fixture.when_spawned = [&] {
    fixture.client.close();
    fixture.client.poll();
    EXPECT(fixture.client.status() == zoneline::Status::kClosing && !fixture.client.move({}));
  };
  fixture.deliver(Frame().seat().queued(1));
  fixture.advance(1000);
  EXPECT_EQ(fixture.events(), "joined 1", "left", "closed closed_by_client");
  EXPECT_EQ(fixture.wire(), "ping", "close 1000");
  EXPECT(fixture.client.objects().empty() && !fixture.client.position());
}

TEST("a close waits for the pong that shows that all was delivered, and reports nothing meanwhile") {
  Fixture fixture;
  fixture.sit();
  fixture.client.chat("bye");
  fixture.client.close();
  fixture.deliver(Frame().pong().queued(1));
  fixture.advance(999);
  EXPECT_EQ(fixture.wire(), "chat bye", "ping");
  fixture.deliver(Frame().pong(0xffffffff).queued(2));
  EXPECT_EQ(fixture.wire(), "close 1000");
  EXPECT_EQ(fixture.events(), "left", "closed closed_by_client");
}

TEST("a link is given up 2 s after a freeze that outlasts the wait for its pong") {
  Fixture fixture;
  fixture.connect();
  for (const double ms : {5000, 60000, 1999}) fixture.advance(ms);
  EXPECT_EQ(fixture.events());
  fixture.advance(1);
  EXPECT_EQ(fixture.events(), "dead_link pause 250");
}
