using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine;
using Zoneline;
using Zoneline.V1;

/// <summary>Notes what its avatar tells it.</summary>
sealed class Witness : MonoBehaviour
{
    public static Action<ZoneAvatar> Woke;

    public readonly List<string> Heard = new List<string>();

    void Awake()
    {
        var avatar = GetComponent<ZoneAvatar>();
        Woke?.Invoke(avatar);
        avatar.onSpawned.AddListener(() => Heard.Add("spawned"));
        avatar.onStateChanged.AddListener(() => Heard.Add("state"));
        avatar.onCorrected.AddListener(() => Heard.Add("corrected"));
        avatar.onDespawned.AddListener(() => Heard.Add("despawned"));
    }
}

/// <summary>A connection and a spawner on a Fixture's client. The player is object 1, and the other is object 2.</summary>
sealed class Rig
{
    public readonly Fixture Fixture = new Fixture();
    public readonly GameObject Prefab = PlayerLoop.NewPrefab();
    public readonly ZoneSpawner Spawner;
    public readonly ZoneConnection Connection;
    uint corrections;

    public Rig()
    {
        var holder = new GameObject();
        holder.SetActive(false);
        Spawner = holder.AddComponent<ZoneSpawner>();
        Connection = holder.GetComponent<ZoneConnection>();
        typeof(ZoneConnection).GetFields(BindingFlags.Instance | BindingFlags.NonPublic)
            .Single(field => field.FieldType == typeof(ZoneClient))
            .SetValue(Connection, Fixture.Client);
        Prefab.AddComponent<ZoneAvatar>();
        Prefab.AddComponent<Witness>();
        Spawner.prefabs.Add(new ZoneSpawner.TypePrefab { prefab = Prefab });
        holder.SetActive(true);
    }

    public ZoneAvatar Local => Spawner.LocalPlayer;

    public ZoneAvatar Other => Spawner.TryGetAvatar(2, out ZoneAvatar avatar) ? avatar : null;

    /// <summary>How many spawned GameObjects there are under the spawner, whether it knows them or not.</summary>
    public int BodyCount => Spawner.transform.childCount - (Spawner.transform.Find("Not yet spawned") != null ? 1 : 0);

    public static List<string> HeardBy(ZoneAvatar avatar) => avatar.GetComponent<Witness>().Heard;

    public Rig Seat()
    {
        Fixture.Welcome().Seat();
        return Run();
    }

    public Rig Enter(int level) => Hear(
        new ServerPacket { Joined = new Joined { LevelType = (LevelType)level, TickMs = 50 } },
        new ServerPacket { Tick = new Tick { Spawns = { new ObjectInfo { ObjectId = 1, PosInfo = new PosInfo { X = 700 } } } } });

    public Rig Correct(PosInfo to, bool driven = false) =>
        Hear(new ServerPacket { Correction = new Correction { Number = ++corrections, PosInfo = to, Driven = driven } });

    public Rig Hear(Tick tick)
    {
        tick.ServerTimeMs = (ulong)Fixture.Client.ServerTimeMs.Value;
        return Hear(new ServerPacket { Tick = tick });
    }

    public Rig Hear(params ServerPacket[] packets)
    {
        Fixture.Hear(packets);
        return this;
    }

    public Rig Run(int ms = PlayerLoop.FrameMs, Action eachFrame = null)
    {
        for (int passed = 0; passed < ms; passed += PlayerLoop.FrameMs)
        {
            Fixture.Pass(PlayerLoop.FrameMs);
            eachFrame?.Invoke();
            PlayerLoop.Frame();
        }
        return this;
    }
}
