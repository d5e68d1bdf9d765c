#include "fixture.h"

TEST("frames come out the same wherever they are cut, and whenever the client is polled") {
  const std::vector<wire::Bytes> frames = {Frame().seat(kBase, 0, 3).bytes(), Frame().step(50, 30).bytes()};
  for (std::size_t piece = 1; piece <= frames[0].size(); ++piece) {
    Fixture fixture;
    fixture.connect();
    std::size_t pieces = 0;
    for (const wire::Bytes& bytes : frames) {
      for (std::size_t at = 0; at < bytes.size(); at += piece) {
        fixture.inbox->received(&bytes[at], std::min(piece, bytes.size() - at), at + piece >= bytes.size());
        if (++pieces % 3 == 0) fixture.client.poll();
      }
    }
    fixture.client.poll();
    EXPECT_EQ(fixture.events(), "joined 1");
    EXPECT(fixture.client.objects().size() == 4 && fixture.client.find(2)->pose.x == 30);
  }
}

TEST("an empty last fragment ends a message, and an empty message is nothing") {
  zoneline::Inbox inbox;
  inbox.received(nullptr, 0, true);
  inbox.received("ab", 2, false);
  EXPECT(!inbox.next());
  inbox.received(nullptr, 0, true);
  EXPECT_EQ(inbox.next().value().size, 2);
  EXPECT(!inbox.next());
}

TEST("messages of 16 MiB pass, one after another") {
  zoneline::Inbox inbox;
  const wire::Bytes half(8 << 20);
  for (int round = 0; round < 2; ++round) {
    inbox.received(half.data(), half.size(), false);
    inbox.received(half.data(), half.size(), true);
    EXPECT_EQ(inbox.next().value().size, 16 << 20);
    EXPECT(!inbox.next() && !inbox.ending());
  }
}

TEST("one byte more ends the link, and the client resumes") {
  Fixture fixture;
  fixture.sit();
  const wire::Bytes all(16 << 20);
  fixture.inbox->received(all.data(), all.size(), false);
  fixture.advance(0);
  EXPECT_EQ(fixture.events());
  fixture.inbox->received("x", 1, false);
  fixture.advance(0);
  fixture.advance(250);
  EXPECT_EQ(fixture.events(), "bad_frame pause 250");
  EXPECT_EQ(fixture.wire(), "close 4203", "open ws://a");
}

TEST("whole messages that came before a close are read, and half of one is not") {
  Fixture fixture;
  fixture.sit();
  const wire::Bytes bytes = Frame().queued(3).bytes();
  fixture.inbox->received(bytes.data(), bytes.size(), true);
  fixture.inbox->received(bytes.data(), bytes.size(), false);
  fixture.drop(4101);
  EXPECT_EQ(fixture.events(), "queued 3", "left", "closed kicked");
}

TEST("a frame that cannot be decoded, or that does not fit the view, starts a resume") {
  std::vector<Frame> misfits(4);
  misfits[0].add().mutable_tick().despawns = {9};
  misfits[1].add().mutable_tick().slots = {0xffffffff};
  misfits[2].add().mutable_tick().spawns.add().object_id = 9;
  misfits[3].add().mutable_tick().states.add().slot = 9;
  std::vector<wire::Bytes> messages = {{0x0a, 0x7f}};
  for (Frame& frame : misfits) messages.push_back(frame.left().bytes());
  for (const wire::Bytes& bytes : messages) {
    Fixture fixture;
    fixture.sit();
    fixture.inbox->received(bytes.data(), bytes.size(), true);
    fixture.client.poll();
    EXPECT_EQ(fixture.events(), "bad_frame pause 250");
  }
}
