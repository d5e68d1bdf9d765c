#pragma once

#include <utility>

#include "../check.h"
#include "../frames.h"

/// A client under a virtual clock, whose server is the test.
class Fixture : public zoneline::Platform, public zoneline::Listener {
 public:
  double time_ms = 0;
  double jitter = 1;
  /// The open socket's, or null.
  zoneline::Inbox* inbox = nullptr;
  std::function<void()> when_spawned;
  /// Without it, nothing in the fixture allocates.
  bool recording = true;
  int sent_count = 0;

 private:
  Words wire_;
  Words events_;

 public:
  zoneline::Client client{*this, *this};

  /// What the client has done to its sockets since the last call.
  Words wire() { return std::exchange(wire_, {}); }
  /// What the client has told its owner since the last call.
  Words events() { return std::exchange(events_, {}); }
  void forget() { wire_ = events_ = {}; }

  /// Twice, since a link is given up, and a next address dialled, on a second poll.
  void advance(double ms) {
    time_ms += ms;
    client.poll();
    client.poll();
  }

  void deliver(const Frame& frame) {
    const wire::Bytes bytes = frame.bytes();
    inbox->opened();
    inbox->received(bytes.data(), bytes.size(), true);
    client.poll();
  }

  void drop(int code = 1006) {
    inbox->closed(code, "");
    client.poll();
  }

  /// Drops the link, and answers the next one with this.
  void come_back(const Frame& frame) {
    drop();
    advance(4000);
    inbox->opened();
    client.poll();
    forget();
    deliver(frame);
  }

  void dial(zoneline::Options options = {}) {
    if (options.urls.empty()) options.urls = {"ws://a"};
    client.connect(options);
    client.poll();
  }

  void connect(zoneline::Options options = {}) {
    dial(options);
    deliver(Frame().welcome());
    forget();
  }

  void sit(zoneline::JoinOptions join = {kBase}, std::uint32_t others = 1) {
    connect();
    client.join(join);
    deliver(Frame().seat(kBase, 0, others).answering(1));
    forget();
  }

  zoneline::Done noting(const std::string& what) {
    return [this, what](const zoneline::Result& result) {
      const char* outcomes[] = {" ok", " refused", " superseded", " disconnected"};
      events_.push_back(what + outcomes[static_cast<int>(result.outcome)]);
    };
  }

 private:
  struct Socket : zoneline::Socket {
    Fixture& fixture;
    explicit Socket(Fixture& owner) : fixture(owner) { fixture.inbox = &inbox; }
    ~Socket() override { fixture.inbox = nullptr; }
    void close(int code) override {
      if (!inbox.ending() || inbox.ending()->reason == zoneline::CloseReason::kBadFrame) {
        fixture.wire_.push_back("close " + text_of(code));
      }
    }
    void send(const std::uint8_t* data, std::size_t size) override {
      fixture.sent_count += 1;
      if (fixture.recording) fixture.wire_.push_back(summary_of(data, size));
    }
  };

  std::unique_ptr<zoneline::Socket> open(const std::string& url) override {
    wire_.push_back("open " + url);
    return std::make_unique<Socket>(*this);
  }
  double now_ms() const override { return time_ms; }
  double random() override { return jitter; }

  void on_joined(const v1::Joined& seat) override { events_.push_back("joined " + text_of(seat.level_type)); }
  void on_queued(const v1::Queued& queue) override { events_.push_back("queued " + text_of(queue.position)); }
  void on_left() override { events_.push_back("left"); }
  void on_refused(const v1::Refused& refused) override {
    events_.push_back("retry in " + text_of(refused.retry_after_ms));
  }
  void on_warning(const std::string& message) override { events_.push_back(message); }
  void on_closed(const zoneline::Closed& cause) override {
    events_.push_back(std::string("closed ") + describe(cause.reason));
  }
  void on_spawn(const zoneline::Object&) override {
    if (when_spawned) when_spawned();
  }
  void on_reconnecting(const zoneline::Closed& cause, int, int delay_ms) override {
    events_.push_back(describe(cause.reason) + (" pause " + text_of(delay_ms)));
  }
};
