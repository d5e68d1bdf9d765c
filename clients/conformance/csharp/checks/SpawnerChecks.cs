using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using UnityEngine;
using Zoneline;
using Zoneline.V1;
using Zoneline.Wire;
using static Checks;

static class SpawnerChecks
{
    /// <summary>It answers for the player with null, and for the others when a check says so.</summary>
    sealed class SlowFactory : ZoneBodyFactory
    {
        public readonly Queue<TaskCompletionSource<GameObject>> Asked = new Queue<TaskCompletionSource<GameObject>>();
        public readonly List<GameObject> Released = new List<GameObject>();

        public override Task<GameObject> Create(ZoneObject source, bool isLocal, Transform parent)
        {
            if (isLocal) return Task.FromResult<GameObject>(null);
            Asked.Enqueue(new TaskCompletionSource<GameObject>());
            return Asked.Last().Task;
        }

        public override void Release(GameObject body)
        {
            body.SetActive(false);
            Released.Add(body);
        }
    }

    static Tick Arrival => new Tick { Spawns = { new ObjectInfo { ObjectId = 2, Slot = 1 } } };
    static Tick Departure => new Tick { Despawns = { 2 } };
    static ServerPacket Left => new ServerPacket { Left = new Left() };

    [Check("keeps the player's GameObject through a switch and a resume, and destroys it when they leave")]
    static void KeepsBody()
    {
        Rig rig = new Rig().Seat();
        ZoneAvatar player = rig.Local;
        List<string> heard = Rig.HeardBy(player);
        player.Animation = 3;
        rig.Enter(2).Run();
        Same(rig.Local, player);
        Same(player.Source, rig.Fixture.Client.Objects[1]);
        Near(player.transform.position.z, 7);
        Same(rig.BodyCount, 1);

        rig.Fixture.End().WaitOutBackoff().Welcome(resumed: true).Seat();
        Same(rig.Run().Local, player);
        Near(player.transform.position.z, 1);
        Same(player.Animation, 3);

        rig.Hear(Left).Run();
        Same(player == null && rig.BodyCount == 0, true);
        Sequence(heard, "spawned", "corrected", "state", "corrected", "state", "despawned");
    }

    [Check("keeps another's GameObject through a resume, and removes it in a room that lacks its ID")]
    static void KeepsOthers()
    {
        Rig rig = new Rig().Seat();
        ZoneAvatar other = rig.Other;
        List<string> heard = Rig.HeardBy(other);
        rig.Hear(new Tick { Slots = { 1 }, Dx = { 200 } }).Run(500);
        Near(other.transform.position.z, 2);
        rig.Fixture.End().WaitOutBackoff().Welcome(resumed: true).Seat();
        Same(rig.Run().Other, other);
        Same(other.Source, rig.Fixture.Client.Objects[2]);
        Near(other.transform.position.z, 0);

        Same(rig.Enter(2).Run().BodyCount, 1);
        Sequence(heard, "spawned", "state", "despawned");
    }

    [Check("tells the scene's player of their first place as a correction, so that a controller can end its fall")]
    static void ScenePlayerIsCorrected()
    {
        Rig rig = new Rig();
        rig.Spawner.scenePlayer = Object.Instantiate(rig.Prefab, null);
        Sequence(Rig.HeardBy(rig.Seat().Local), "spawned", "corrected");
    }

    [Check("removes a kept GameObject if the player leaves before they spawn, and replaces one that the game destroyed")]
    static void KeptBodyEnds()
    {
        Rig rig = new Rig().Seat();
        Object.Destroy(rig.Local.gameObject);
        Same(rig.Run().Enter(2).Run().Local != null, true);
        rig.Hear(new ServerPacket { Joined = new Joined() }, Left).Run();
        Same(rig.BodyCount, 0);
    }

    [Check("takes a player who is in the scene as the local body, and never destroys or moves it in the hierarchy")]
    static void ScenePlayer()
    {
        Rig rig = new Rig();
        GameObject hero = rig.Spawner.scenePlayer = new GameObject("Hero");
        var controller = hero.AddComponent<CharacterController>();
        Same(rig.Seat().Local.gameObject, hero);
        controller.Move(new Vector3(0, 0, 0.1f));
        Same(rig.Run(100).Fixture.Moves.Single().PosInfo.X, 110);

        rig.Hear(Left).Run();
        Same(rig.Local == null && hero != null && hero.transform.parent == null && hero.name == "Hero", true);
        Same(rig.Enter(1).Local.gameObject, hero);
    }

    [Check("lets a despawned avatar delay its removal, but not past the end of the room")]
    static void DelaysRemoval()
    {
        Rig rig = new Rig().Seat();
        ZoneAvatar dying = rig.Other;
        dying.onDespawned.AddListener(() => dying.removalDelay = 1);
        rig.Hear(Departure).Run(950);
        Same(dying != null && !dying.IsSpawned && rig.Other == null, true);
        rig.Run(100);
        Same(dying == null, true);

        rig.Prefab.GetComponent<ZoneAvatar>().removalDelay = 60;
        Same(rig.Hear(Arrival).Hear(Departure).Hear(Arrival).Run().BodyCount, 3);
        Same(rig.Enter(2).Run().BodyCount, 1);
    }

    [Check("takes GameObjects from a factory, however late, and gives each one back once")]
    static void Factory()
    {
        Rig rig = new Rig();
        var factory = new GameObject().AddComponent<SlowFactory>();
        rig.Spawner.factory = factory;
        Same(rig.Seat().Local.GetComponent<Witness>() != null && rig.Other == null, true);
        var pooled = new GameObject();
        var rigidbody = pooled.AddComponent<Rigidbody>();
        rig.Hear(new Tick { Slots = { 1 }, Dx = { 200 } });
        factory.Asked.Dequeue().SetResult(pooled);
        Same(rig.Run().Other.gameObject, pooled);
        Near(pooled.transform.position.z, 2);

        rig.Hear(Departure).Hear(Arrival).Run();
        Same(pooled != null && !pooled.activeSelf && !rigidbody.isKinematic, true);
        factory.Asked.Dequeue().SetResult(pooled);
        Same(rig.Run().Other.gameObject.activeInHierarchy, true);

        GameObject late = new GameObject(), later = new GameObject();
        rig.Hear(Departure).Hear(Arrival).Hear(Departure).Hear(Arrival);
        factory.Asked.Dequeue().SetResult(late);
        Same(rig.Run().Other == null, true);
        Object.Destroy(rig.Spawner.gameObject);
        rig.Run();
        factory.Asked.Dequeue().SetResult(later);
        rig.Run();
        Same(factory.Released.SequenceEqual(new[] { pooled, pooled, late, later }), true);
    }

    [Check("leaves no GameObject behind when a listener or a waking script disables the spawner")]
    static void NoGhost()
    {
        Rig rig = new Rig();
        Witness.Woke = avatar => rig.Spawner.enabled = false;
        Same(rig.Seat().BodyCount, 0);
        rig.Spawner.enabled = true;
        Same(rig.Run().BodyCount, 0);

        Witness.Woke = null;
        System.Action<ZoneAvatar> disable = avatar => rig.Spawner.enabled = false;
        rig.Spawner.Spawned += disable;
        rig.Spawner.enabled = true;
        Same(rig.Run().BodyCount, 0);

        rig.Spawner.Spawned -= disable;
        rig.Spawner.enabled = true;
        Same(rig.Run().BodyCount, 2);
        rig.Other.removalDelay = 60;
        rig.Other.onDespawned.AddListener(() => rig.Spawner.enabled = false);
        Same(rig.Hear(Departure).Run().BodyCount, 0);
    }

    [Check("makes no GameObject while a browser's tab is hidden, and catches up in the next frame")]
    static void HiddenTab()
    {
        Rig rig = new Rig().Seat();
        int made = 0;
        Witness.Woke = avatar => made++;
        foreach (Tick tick in new[] { Departure, Arrival, Departure, Arrival })
        {
            var frame = new ServerFrame { Packets = { new ServerPacket { Tick = tick } } };
            var data = new System.ArraySegment<byte>(frame.Encode());
            rig.Fixture.Socket.Events.Enqueue(new TransportEvent { Kind = TransportEventKind.Binary, Data = data });
        }
        typeof(ZoneConnection).GetMethod("PollWithoutFrame", BindingFlags.Instance | BindingFlags.NonPublic)
            .Invoke(rig.Connection, null);
        Same(made + rig.Fixture.Socket.Events.Count, 0);
        Same(rig.Run().Other != null && made == 1, true);
    }

    [Check("warns once of an object type that has no prefab")]
    static void NoPrefab()
    {
        Rig rig = new Rig().Seat();
        foreach (uint id in new[] { 3, 4 })
        {
            rig.Hear(new Tick { Spawns = { new ObjectInfo { ObjectId = id, Slot = id, ObjectType = ObjectType.Portal } } });
        }
        Same(rig.BodyCount, 4);
        Sequence(PlayerLoop.Warnings, "Zoneline: object type 3 has no prefab, so it is a capsule");
    }
}
