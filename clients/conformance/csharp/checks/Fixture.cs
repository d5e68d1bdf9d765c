using System;
using System.Collections.Generic;
using System.Linq;
using Zoneline;
using Zoneline.V1;
using Zoneline.Wire;

/// <summary>A socket whose other end is the check.</summary>
sealed class ScriptedSocket : ITransport
{
    public readonly Queue<TransportEvent> Events = new Queue<TransportEvent>();
    public readonly List<ClientPacket> Sent = new List<ClientPacket>();
    public string Url;
    public int ClosedWith;

    public TransportEvent Poll() => Events.Count > 0 ? Events.Dequeue() : default(TransportEvent);

    public void Send(ArraySegment<byte> message)
    {
        Sent.Add(new ClientPacket());
        Checks.Same(Sent.Last().Decode(message.ToArray()), DecodeError.None);
    }

    public void Close(int code) => ClosedWith = code;
}

/// <summary>A client on scripted sockets and a virtual clock.</summary>
sealed class Fixture
{
    public const ulong StartServerMs = 50000;

    public readonly ZoneClient Client;
    public readonly List<ScriptedSocket> Sockets = new List<ScriptedSocket>();
    public readonly List<Reconnect> Reconnects = new List<Reconnect>();
    public CloseCause Closed;
    public double Random = 1;
    double nowMs = 1000;

    public Fixture(ConnectOptions options = default(ConnectOptions))
    {
        Client = new ZoneClient(new Platform { NowMs = () => nowMs, Random = () => Random, OpenTransport = Open });
        Client.Reconnecting += Reconnects.Add;
        Client.Closed += cause => Closed = cause;
        options.Urls = options.Urls ?? new[] { "ws://first.invalid" };
        Client.Connect(options);
        Client.Poll();
    }

    public ScriptedSocket Socket => Sockets.Last();

    public IEnumerable<Join> Joins => Socket.Sent.Select(packet => packet.Join).Where(join => join != null);

    public IEnumerable<Move> Moves => Socket.Sent.Select(packet => packet.Move).Where(move => move != null);

    public int Pings => Socket.Sent.Count(packet => packet.Ping != null);

    /// <summary>Where the object that is not the player is drawn.</summary>
    public ZonePose Drawn => Client.PoseOf(Client.Objects[2]);

    public static Fixture Seated(JoinOptions join = default(JoinOptions))
    {
        Fixture fixture = new Fixture().Welcome();
        fixture.Client.Join(join);
        return fixture.Seat();
    }

    public Fixture Welcome(bool resumed = false)
    {
        Happen(new TransportEvent { Kind = TransportEventKind.Opened });
        var welcome = new Welcome { ObjectId = 1, ResumeKey = $"key-{Sockets.Count}", Resumed = resumed };
        return Hear(new ServerPacket { Welcome = welcome });
    }

    /// <summary>Answers any join, with the player at x 100, and object 2 at the origin in slot 1.</summary>
    public Fixture Seat()
    {
        var seat = new Joined { LevelType = LevelType.Base, Visit = 7, TickMs = 50, TopSpeedCmPerSecond = 800 };
        seat.RequestId = Joins.LastOrDefault()?.RequestId ?? 0;
        var self = new ObjectInfo { ObjectId = 1, PosInfo = new PosInfo { X = 100 } };
        var baseline = new Tick { ServerTimeMs = StartServerMs, Spawns = { self, new ObjectInfo { ObjectId = 2, Slot = 1 } } };
        return Hear(new ServerPacket { Joined = seat }, new ServerPacket { Tick = baseline });
    }

    /// <summary>Object 2 moves, in the tick that many milliseconds after the baseline.</summary>
    public Fixture Step(uint atMs, int dx, int dyaw = 0) => Hear(new ServerPacket
    {
        Tick = new Tick { ServerTimeMs = StartServerMs + atMs, Slots = { 1 }, Dx = { dx }, Dyaw = { dyaw } },
    });

    public Fixture Hear(params ServerPacket[] packets)
    {
        var frame = new ServerFrame();
        frame.Packets.AddRange(packets);
        return Happen(new TransportEvent { Kind = TransportEventKind.Binary, Data = new ArraySegment<byte>(frame.Encode()) });
    }

    public Fixture End(int code = 1006) => Happen(new TransportEvent { Kind = TransportEventKind.Closed, CloseCode = code });

    public Fixture WaitOutBackoff() => Pass(Reconnects.Last().DelayMs);

    /// <summary>One frame of the game, this long after the last.</summary>
    public Fixture Pass(double ms)
    {
        nowMs += ms;
        Client.Poll();
        return this;
    }

    public Fixture Happen(TransportEvent next)
    {
        Socket.Events.Enqueue(next);
        return Pass(0);
    }

    ITransport Open(string url)
    {
        Sockets.Add(new ScriptedSocket { Url = url });
        return Socket;
    }
}
