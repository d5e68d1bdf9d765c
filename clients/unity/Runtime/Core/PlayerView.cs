using System.Collections.Generic;
using Zoneline.V1;

namespace Zoneline
{
    /// <summary>
    /// Applies the server's packets to the objects in view,
    /// the player's position and the interpolator, and raises events.
    /// </summary>
    sealed class PlayerView
    {
        public readonly Dictionary<ulong, ZoneObject> Objects = new Dictionary<ulong, ZoneObject>();
        readonly Dictionary<uint, ZoneObject> bySlot = new Dictionary<uint, ZoneObject>();
        readonly ZoneEvents events;
        readonly Mover mover;
        readonly Interpolator interpolator;
        bool entered;

        public PlayerView(ZoneEvents events, Mover mover, Interpolator interpolator)
        {
            this.events = events;
            this.mover = mover;
            this.interpolator = interpolator;
        }

        public ulong? SelfId { get; set; }

        /// <summary>
        /// True from the despawn of the player's own object until its spawn, when a new room follows at once.
        /// </summary>
        public bool KeepsBody { get; private set; }

        public void Enter(Joined seat)
        {
            Empty(seat);
            interpolator.Enter(seat);
            events.dispatcher.Raise(events.joined, seat);
        }

        public void Leave()
        {
            if (!entered) return;
            Empty(null);
            mover.EndDrive();
            events.dispatcher.Raise(events.left);
        }

        /// <summary>
        /// Throws on a tick that does not fit the view, since every later tick would build on the mistake.
        /// </summary>
        public void Apply(Tick tick)
        {
            interpolator.Observe(tick.ServerTimeMs);
            foreach (ulong id in tick.Despawns) Despawn(id);
            foreach (ObjectInfo info in tick.Spawns) Spawn(new ZoneObject(info));
            for (int row = 0; row < tick.Slots.Count; row++) Move(tick, row);
            foreach (StateChange change in tick.States)
            {
                ZoneObject changed = InSlot(change.Slot);
                if (SameBytes(changed.State, change.State)) continue;
                changed.State = change.State;
                events.dispatcher.Raise(events.stateChanged, changed);
            }
            events.dispatcher.Raise(events.ticked);
        }

        public void Correct(Correction correction) =>
            mover.Correct(ZonePose.Of(correction.PosInfo), correction.Number, correction.Driven);

        void Despawn(ulong id)
        {
            if (!Objects.TryGetValue(id, out ZoneObject gone))
            {
                throw new BadFrameException($"A tick despawns object {id}, which is not in view");
            }
            Objects.Remove(id);
            bySlot.Remove(gone.slot);
            events.dispatcher.Raise(events.despawned, gone);
        }

        void Spawn(ZoneObject spawned)
        {
            if (Objects.ContainsKey(spawned.Id) || bySlot.ContainsKey(spawned.slot))
            {
                throw new BadFrameException($"A tick reuses object ID {spawned.Id} or slot {spawned.slot}");
            }
            Objects[spawned.Id] = spawned;
            bySlot[spawned.slot] = spawned;
            if (spawned.Id == SelfId) mover.Spawned(spawned.Pose);
            events.dispatcher.Raise(events.spawned, spawned);
            if (spawned.Id == SelfId) KeepsBody = false;
        }

        void Move(Tick tick, int row)
        {
            ZoneObject moved = InSlot(tick.Slots[row]);
            ZonePose was = moved.Pose;
            ZonePose from = row < tick.AbsoluteRows ? ZonePose.Of(tick.Origin) : was;
            var to = new ZonePose
            {
                X = Step(from.X, tick.Dx, row),
                Y = Step(from.Y, tick.Dy, row),
                Z = Step(from.Z, tick.Dz, row),
                Yaw = Step(from.Yaw, tick.Dyaw, row),
                Animation = (ushort)Step(from.Animation, tick.Danimation, row),
            };
            // In a crowd, a tick may repeat what this client already has.
            bool isInPlace = to.X == was.X && to.Y == was.Y && to.Z == was.Z;
            if (isInPlace && to.Yaw == was.Yaw && to.Animation == was.Animation) return;
            moved.Pose = to;
            interpolator.Moved(moved, tick.ServerTimeMs);
            if (moved.Id == SelfId) mover.Follow(moved.Pose);
            events.dispatcher.Raise(events.moved, moved);
        }

        // The server's differences wrap at 32 bits, so the sum must wrap too. A tick omits a column that is all zeros.
        static int Step(double from, List<int> column, int row) =>
            unchecked((int)from + (row < column.Count ? column[row] : 0));

        // LINQ's SequenceEqual would allocate.
        static bool SameBytes(byte[] a, byte[] b)
        {
            if (a.Length != b.Length) return false;
            for (int index = 0; index < a.Length; index++)
            {
                if (a[index] != b[index]) return false;
            }
            return true;
        }

        ZoneObject InSlot(uint slot)
        {
            if (bySlot.TryGetValue(slot, out ZoneObject found)) return found;
            throw new BadFrameException($"A tick changes slot {slot}, which is empty");
        }

        void Empty(Joined next)
        {
            var gone = new List<ZoneObject>(Objects.Values);
            KeepsBody = entered && next != null;
            entered = next != null;
            mover.Reset(next);
            Objects.Clear();
            bySlot.Clear();
            foreach (ZoneObject each in gone) events.dispatcher.Raise(events.despawned, each);
        }
    }
}
