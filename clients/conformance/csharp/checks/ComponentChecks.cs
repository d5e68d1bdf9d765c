using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using UnityEditor;
using UnityEditor.Build.Reporting;
using UnityEngine;
using Zoneline;
using Zoneline.Samples;
using Zoneline.V1;
using static Checks;
using static UnityEngine.PlayerLoop;

/// <summary>The connection and the sample. Those that take a URL run against a real server.</summary>
static class ComponentChecks
{
    static T Add<T>(string url) where T : Component
    {
        T added = new GameObject().AddComponent<T>();
        added.GetComponent<ZoneConnection>().urls = new[] { url };
        return added;
    }

    static ZoneClient ClientOf(Component part) => part.GetComponent<ZoneConnection>().Client;

    static ZoneAvatar WaitToSee(ZoneSpawner watching, ZoneSpawner watched)
    {
        ZoneAvatar seen = null;
        RunUntil(() => watched.LocalPlayer != null && watching.TryGetAvatar(watched.LocalPlayer.Id, out seen));
        return seen;
    }

    // A client that no component owns, so neither a quit nor a recompile touches it.
    static ZoneClient Bystander(string url, LevelType level)
    {
        var client = new ZoneClient();
        client.Connect(new ConnectOptions { Urls = new[] { url } });
        client.Join(new JoinOptions { Level = level });
        return client;
    }

    static void WaitForCount(ZoneClient bystander, int count) => RunUntil(() =>
    {
        bystander.Poll();
        return bystander.Objects.Count == count;
    });

    [Check("walks the sample's player before another's eyes, puts a cheat back, and removes a destroyed connection's player")]
    static void Walks(string url)
    {
        ZoneSpawner walking = Add<Walker>(url).GetComponent<ZoneSpawner>(), watching = Add<ZoneSpawner>(url);
        ZoneAvatar seen = WaitToSee(watching, walking);
        Transform body = walking.LocalPlayer.transform;
        Vector3 start = body.position;
        Hold("Horizontal", 1);
        walking.LocalPlayer.Animation = 3;
        RunUntil(() => body.position.x > start.x + 0.5 && seen.Velocity.x > 0);
        Hold("Horizontal", 0);
        RunUntil(() => (seen.transform.position - body.position).magnitude < 0.001);
        Same(seen.Source.Pose.Y, Math.Round(body.position.x * 100));
        Same(seen.transform.rotation.eulerAngles.y, 90);
        Same(seen.Animation, 3);

        Vector3 honest = seen.transform.position;
        body.position += new Vector3(0, 0, 40);
        RunUntil(() => (body.position - honest).magnitude < 0.001);

        UnityEngine.Object.Destroy(walking.gameObject);
        RunUntil(() => seen == null);
        Sequence(Warnings);
    }

    [Check("follows the quick start: the player runs to a monster, casts, and sees its health bar fall until it is gone")]
    static void QuickStart(string url, string rudeUrl, string defaultUrl)
    {
        var spawner = Add<Walker>(defaultUrl).GetComponent<ZoneSpawner>();
        var monsters = new List<ZoneAvatar>();
        spawner.Spawned += monsters.Add;
        RunUntil(() => spawner.LocalPlayer != null);
        Transform player = spawner.LocalPlayer.transform;
        ZoneAvatar slime = monsters.First(each => each.DisplayName == "Slime");
        Transform bar = slime.transform.Find("Health"), hip = player.Find("Left hip");
        var lengths = new List<float> { bar.localScale.x };
        slime.onStateChanged.AddListener(() => lengths.Add(bar.localScale.x));
        bool swung = false;
        int frame = 0;
        RunUntil(() =>
        {
            Vector3 way = slime.transform.position - player.position;
            bool near = way.magnitude < 1;
            Hold("Horizontal", near ? 0 : way.x);
            Hold("Vertical", near ? 0 : way.z);
            if (near && frame++ % 20 == 0) Press(KeyCode.Space);
            swung |= Math.Sin(hip.localRotation.eulerAngles.x * Math.PI / 180) > 0.5;
            return !slime.IsSpawned;
        });
        Same(swung, true);
        Sequence(lengths.Take(3).Select(length => Math.Round(length, 2)), 1.5, 1, 0.5);
        RunUntil(() => slime == null);
    }

    [Check("stays connected when a quit is cancelled, and frees the seat when it is not")]
    static void Quits(string url)
    {
        ZoneClient client = ClientOf(Add<ZoneSpawner>(url)), bystander = Bystander(url, LevelType.Base);
        WaitForCount(bystander, 2);
        Quit(cancelled: true);
        Same(client.Status, ClientStatus.Connected);
        Quit(cancelled: false);
        Same(client.Status == ClientStatus.Connected, false);
        WaitForCount(bystander, 1);
    }

    [Check("returns to the level that it was on after a recompile in Play mode, with its token, and leaves no double")]
    static void Recompiles(string url)
    {
        var spawner = Add<Walker>(url).GetComponent<ZoneSpawner>();
        var connection = spawner.GetComponent<ZoneConnection>();
        connection.TokenProvider = () => Task.FromResult("Grace");
        connection.level = 0;
        connection.Connect();
        Task joining = connection.Client.JoinAsync(new JoinOptions { Level = (LevelType)4 });
        ZoneClient bystander = Bystander(url, (LevelType)4);
        RunUntil(() => joining.IsCompleted);
        WaitForCount(bystander, 2);
        ZoneAvatar before = spawner.LocalPlayer;
        ulong oldId = before.Id;

        Recompile();
        Same(connection.Client.Status, ClientStatus.Closed);
        RunUntil(() =>
        {
            bystander.Poll();
            return spawner.LocalPlayer != null && !bystander.Objects.ContainsKey(oldId);
        });
        Same(connection.Client.Seat.LevelType, (LevelType)4);
        Same(spawner.LocalPlayer.DisplayName, "Grace");
        Same(before == null && spawner.LocalPlayer.GetComponent<HealthBar>() != null, true);

        connection.Disconnect();
        Recompile();
        Frame();
        Same(connection.Client.Status, ClientStatus.Closed);
    }

    [Check("says in Unity's console why a join failed")]
    static void Warns(string url)
    {
        Add<ZoneConnection>(url).level = 99;
        RunUntil(Warnings.Any);
        Same(Warnings[0].StartsWith("Zoneline refused Join: UnknownLevel"), true);
    }

    [Check("raises Inspector events for a queue, a refusal and a reconnect, once each however often it was enabled")]
    static void InspectorEvents()
    {
        var rig = new Rig();
        var heard = new List<string>();
        rig.Connection.enabled = false;
        rig.Connection.enabled = true;
        rig.Connection.onConnected.AddListener(() => heard.Add("connected"));
        rig.Connection.onQueued.AddListener(place => heard.Add($"queued {place}"));
        rig.Connection.onRefused.AddListener((reason, detail) => heard.Add($"{reason} {detail}"));
        rig.Connection.onReconnecting.AddListener(attempt => heard.Add($"attempt {attempt}"));
        var refusal = new Refused { Reason = RefusalReason.UnknownLevel, Detail = "closed" };
        rig.Fixture.Welcome()
            .Hear(new ServerPacket { Queued = new Queued { Position = 5 } }, new ServerPacket { Refused = refusal })
            .End().WaitOutBackoff().Welcome(resumed: true);
        Sequence(heard, "connected", "queued 5", "UnknownLevel closed", "attempt 1", "connected");
    }

    [Check("ends the tasks that are awaited when the connection is destroyed")]
    static void EndsTasks()
    {
        var rig = new Rig();
        Task<Outcome<Welcome>> connecting = rig.Connection.ConnectAsync();
        Task<Outcome<Joined>> joining = rig.Connection.Client.JoinAsync(new JoinOptions());
        UnityEngine.Object.Destroy(rig.Connection.gameObject);
        Frame();
        Same(connecting.IsCompleted && joining.IsCompleted, true);
        Same($"{connecting.Result}, {joining.Result}", "Disconnected: ClosedByClient, Disconnected");
    }

    [Check("requires the INTERNET permission for an Android build, and changes nothing for another")]
    static void Android()
    {
        IEnumerable<bool> required = new[] { BuildTarget.WebGL, BuildTarget.Android }.Select(target =>
        {
            var report = new BuildReport { summary = new BuildSummary { platform = target } };
            new AndroidInternetPermission().OnPreprocessBuild(report);
            return PlayerSettings.Android.forceInternetPermission;
        });
        Sequence(required, false, true);
    }
}
