#include "fixture.h"

// The address sanitizer reports every allocation here, whether by new or by malloc.
static std::size_t allocations = 0;
extern "C" void __sanitizer_malloc_hook(const volatile void*, std::size_t) { allocations += 1; }

static wire::Bytes crowd_tick(std::uint32_t number, std::uint32_t crowd) {
  Frame frame;
  v1::Tick& tick = frame.add().mutable_tick();
  tick.server_time_ms = kServerStartMs + 50 * number;
  for (std::uint32_t slot = 1; slot <= crowd; ++slot) {
    // After the first tick, some rest and some teleport.
    if (number > 1 && (slot + number / 8) % 5 == 0) continue;
    tick.slots.push_back(slot);
    tick.dx.push_back(number > 1 && slot % 7 == 0 ? 5000 : 20);
    for (auto* column : {&tick.dy, &tick.dz, &tick.dyaw, &tick.danimation}) column->push_back(1);
  }
  return frame.bytes();
}

TEST("after the first, ticks that move 2,000 objects allocate nothing, with drawing and the player's own moves") {
  Fixture fixture;
  const std::size_t at_start = allocations;
  fixture.sit({kBase}, 2000);
  EXPECT(allocations - at_start > 2000);

  fixture.recording = false;
  fixture.sent_count = 0;
  std::size_t counted = 0;
  for (std::uint32_t number = 1; number <= 60; ++number) {
    const wire::Bytes bytes = crowd_tick(number, 2000);
    const std::size_t before = allocations;
    for (std::size_t at = 0; at < bytes.size(); at += 4096) {
      fixture.inbox->received(&bytes[at], std::min<std::size_t>(4096, bytes.size() - at), at + 4096 >= bytes.size());
    }
    fixture.time_ms += 50;
    // A slow frame now and then leaves ticks to pile up.
    if (number % 10 < 8) fixture.client.poll();
    fixture.client.move({100.0 + number});
    for (const auto& entry : fixture.client.objects()) fixture.client.pose_of(entry.second);
    if (number > 1) counted += allocations - before;
  }
  EXPECT_EQ(counted, 0);
  EXPECT_EQ(fixture.sent_count, 60);
  EXPECT_EQ(fixture.client.find(2)->pose.y, 52);
}
