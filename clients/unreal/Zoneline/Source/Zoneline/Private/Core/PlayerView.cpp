#include "Zoneline/PlayerView.h"

namespace zoneline {
namespace {

/// A tick omits a column that is all zeros.
std::uint32_t step_in(const std::vector<std::int32_t>& column, std::size_t row) {
  return row < column.size() ? static_cast<std::uint32_t>(column[row]) : 0;
}

/// The server's differences wrap at 32 bits, so the sum must wrap too.
void add_step(double& value, std::uint32_t step) {
  value = static_cast<std::int32_t>(static_cast<std::uint32_t>(static_cast<std::int32_t>(value)) + step);
}

bool is_same(const Pose& a, const Pose& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.yaw == b.yaw && a.animation == b.animation;
}

}  // namespace

void PlayerView::welcome() {
  interpolator_.forget_clock();
  for (auto& entry : objects_) interpolator_.start(entry.second);
}

void PlayerView::enter(const v1::Joined& seat) {
  keeps_body_ = entered_;
  entered_ = true;
  mover_.reset(seat);
  clear();
  interpolator_.enter(seat);
  listener_.on_joined(seat);
}

void PlayerView::leave() {
  if (!entered_) return;
  entered_ = keeps_body_ = false;
  mover_.reset();
  clear();
  mover_.end_drive();
  listener_.on_left();
}

const char* PlayerView::apply(const v1::Tick& tick) {
  interpolator_.observe(static_cast<double>(tick.server_time_ms));
  for (const std::uint64_t id : tick.despawns) {
    if (!despawn(id)) return "a tick despawns an object that is not in view";
  }
  for (const v1::ObjectInfo& info : tick.spawns) {
    if (!spawn(info)) return "a tick spawns an object that is in view, or in a slot that is taken";
  }
  for (std::size_t row = 0; row < tick.slots.size(); ++row) {
    if (!move(tick, row)) return "a tick moves an empty slot";
  }
  for (const v1::StateChange& change : tick.states) {
    if (!change_state(change)) return "a tick changes the state of an empty slot";
  }
  listener_.on_tick(tick);
  return nullptr;
}

void PlayerView::correct(const v1::Correction& correction) {
  mover_.correct(Pose::from(*correction.pos_info), correction.number, correction.driven);
}

bool PlayerView::despawn(std::uint64_t id) {
  const auto gone = objects_.extract(id);
  if (!gone) return false;
  slots_.erase(gone.mapped().slot);
  listener_.on_despawn(gone.mapped());
  return true;
}

bool PlayerView::spawn(const v1::ObjectInfo& info) {
  if (objects_.count(info.object_id) > 0 || in_slot(info.slot)) return false;
  Object& object = objects_[info.object_id];
  object = {info.object_id, info.object_type, info.name, Pose::from(*info.pos_info), info.state, info.slot, {}};
  slots_[info.slot] = &object;
  interpolator_.start(object);
  if (object.id == self_id_) mover_.spawned(object.pose);
  listener_.on_spawn(object);
  if (object.id == self_id_) keeps_body_ = false;
  return true;
}

bool PlayerView::move(const v1::Tick& tick, std::size_t row) {
  Object* object = in_slot(tick.slots[row]);
  if (!object) return false;
  Pose to = row < tick.absolute_rows ? Pose::from(*tick.origin) : object->pose;
  add_step(to.x, step_in(tick.dx, row));
  add_step(to.y, step_in(tick.dy, row));
  add_step(to.z, step_in(tick.dz, row));
  add_step(to.yaw, step_in(tick.dyaw, row));
  to.animation += step_in(tick.danimation, row);
  // In a crowd, a tick may repeat what this client already has.
  if (is_same(to, object->pose)) return true;
  object->pose = to;
  interpolator_.moved(*object, static_cast<double>(tick.server_time_ms));
  if (object->id == self_id_) mover_.follow(object->pose);
  listener_.on_move(*object);
  return true;
}

bool PlayerView::change_state(const v1::StateChange& change) {
  Object* object = in_slot(change.slot);
  if (!object) return false;
  if (object->state == change.state) return true;
  object->state = change.state;
  listener_.on_state(*object);
  return true;
}

Object* PlayerView::in_slot(std::uint32_t slot) const {
  const auto found = slots_.find(slot);
  return found == slots_.end() ? nullptr : found->second;
}

void PlayerView::clear() {
  while (!objects_.empty()) despawn(objects_.begin()->first);
}

}  // namespace zoneline
