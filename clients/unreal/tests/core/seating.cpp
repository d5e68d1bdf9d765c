#include "fixture.h"

TEST("a join is not answered by the seat that the server chose at login, and ends with the view filled") {
  Fixture fixture;
  fixture.dial();
  std::size_t in_view = 0;
  fixture.client.join({kBase, 2}, [&](const zoneline::Result&) { in_view = fixture.client.objects().size(); });
  fixture.deliver(Frame().welcome("key", false, true));
  EXPECT_EQ(fixture.wire(), "open ws://a", "hello", "join 1 channel=2");
  fixture.deliver(Frame().seat());
  fixture.deliver(Frame().seat(kBase, 2, 4).answering(1));
  EXPECT_EQ(in_view, 5);
}

TEST("a queued player plays on, keeps the place through a resume, and gives it up by leaving") {
  Fixture fixture;
  fixture.sit();
  fixture.client.join({kTest}, fixture.noting("join"));
  fixture.deliver(Frame().queued(2).answering(2));
  EXPECT(fixture.client.move({}));
  fixture.come_back(Frame().welcome("key", true, false, /*queuing=*/true).seat().queued(1).answering(2));
  EXPECT_EQ(fixture.client.queue().value().position, 1);
  fixture.client.leave(fixture.noting("leave"));
  fixture.deliver(Frame().left().answering(3));
  EXPECT_EQ(fixture.wire(), "join 2", "leave");
  EXPECT_EQ(fixture.events(), "joined 1", "queued 1", "left", "join superseded", "leave ok");
  EXPECT(!fixture.client.queue() && !fixture.client.seat());
}

TEST("a forgotten player joins again with their party and instance, and again when a refusal says to wait") {
  Fixture fixture;
  fixture.sit({kBase, 4, "friends", 3, "cave"});
  fixture.come_back(Frame().welcome().refused(v1::RequestKind::kJoin, 3000).answering(2));
  EXPECT_EQ(fixture.events(), "left", "retry in 3000");
  fixture.advance(2999);
  EXPECT_EQ(fixture.wire(), "join 1 party=friends instance=cave");
  fixture.advance(1);
  EXPECT_EQ(fixture.wire(), "join 1 party=friends instance=cave");
}

TEST("a join that the server never got is sent again, and the restored seat does not answer it") {
  Fixture fixture;
  fixture.sit();
  fixture.client.join({kBase, 5}, fixture.noting("join"));
  fixture.come_back(Frame().welcome("key", true).seat());
  EXPECT_EQ(fixture.wire(), "join 1 channel=5");
  EXPECT_EQ(fixture.events(), "joined 1");
}

TEST("a first join is sent again at once after a resume") {
  Fixture fixture;
  fixture.connect();
  fixture.client.join({kBase});
  fixture.come_back(Frame().welcome("key", true));
  EXPECT_EQ(fixture.wire(), "join 1");
}

TEST("a join that cannot be sent, or a leave that is refused, does not hold up later requests") {
  Fixture fixture;
  fixture.sit();
  fixture.client.join({kBase, {}, "\xff", 2}, fixture.noting("join"));
  fixture.client.leave(fixture.noting("leave"));
  fixture.client.join({kTest});
  fixture.deliver(Frame().refused(v1::RequestKind::kChat, 5).refused(v1::RequestKind::kLeave).answering(2));
  EXPECT_EQ(fixture.events(), "retry in 5", "join refused", "leave refused");
  EXPECT_EQ(fixture.wire(), "leave", "join 2");
}

TEST("every request ends when the client is closed for good") {
  Fixture fixture;
  fixture.sit();
  fixture.client.join({kTest}, fixture.noting("join"));
  fixture.client.leave(fixture.noting("leave"));
  fixture.client.ping([&](const zoneline::Result& result, double) { fixture.noting("ping")(result); });
  fixture.client.list_channels(kBase, [&](const auto& result, const auto&) { fixture.noting("list")(result); });
  fixture.drop(4101);
  fixture.client.join({kTest}, fixture.noting("late"));
  fixture.client.poll();
  EXPECT_EQ(fixture.events(), "left", "closed kicked", "list disconnected", "ping disconnected", "join disconnected",
            "leave disconnected", "late disconnected");
}

TEST("the refusal of a join that has no callback is an event") {
  Fixture fixture;
  fixture.sit();
  fixture.client.join({kTest});
  fixture.deliver(Frame().refused(v1::RequestKind::kJoin, 7).answering(2));
  EXPECT_EQ(fixture.events(), "retry in 7");
}
