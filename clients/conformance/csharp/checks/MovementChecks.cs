using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using Zoneline;
using Zoneline.V1;
using static Checks;

static class MovementChecks
{
    static Fixture Watching()
    {
        Fixture fixture = Fixture.Seated();
        Same(fixture.Drawn.X, 0);
        return fixture;
    }

    [Check("draws others 150 ms in the past at an even pace, though ticks come late, and never past the last")]
    static void Interpolates()
    {
        Fixture fixture = Watching();
        var drawn = new List<double>();
        // Sent 50 ms apart, and 0, 30, 0 and 20 ms late.
        var arrivals = new List<int> { 50, 130, 150, 220 };
        for (int atMs = 10; atMs <= 400; atMs += 10)
        {
            fixture.Pass(10);
            if (arrivals.Contains(atMs)) fixture.Step((uint)(50 * arrivals.IndexOf(atMs) + 50), 20);
            drawn.Add(fixture.Drawn.X);
        }
        // A late tick lets the clock's estimate slip by a few milliseconds, and each is 0.4 cm.
        IEnumerable<double> ideal = Enumerable.Range(1, 40).Select(frame => Math.Min(Math.Max(4.0 * (frame - 15), 0), 80));
        Same(drawn.Zip(ideal, (actual, wanted) => Math.Abs(actual - wanted)).Max() < 2, true);
        Same(drawn.Last(), 80);
    }

    [Check("starts a step after a rest one tick before it, and turns the short way")]
    static void AfterRest()
    {
        Fixture fixture = Watching().Pass(3000).Step(3000, 40, 350);
        Same(fixture.Pass(100).Drawn.X, 0);
        Same(fixture.Pass(25).Drawn.X, 20);
        Same(fixture.Drawn.Yaw, -5);
    }

    [Check("shows a teleport as a jump")]
    static void Teleport()
    {
        Fixture fixture = Watching().Pass(50).Step(50, 801);
        Same(fixture.Pass(149).Drawn.X, 0);
        Same(fixture.Pass(1).Drawn.X, 801);
    }

    [Check("catches up with a backlog of ticks")]
    static void Backlog()
    {
        Fixture fixture = Watching().Pass(4000);
        for (uint tick = 1; tick <= 80; tick++) fixture.Step(50 * tick, 10);
        Same(fixture.Client.ServerTimeMs, Fixture.StartServerMs + 4000);
        Same(fixture.Drawn.X, 770);
    }

    [Check("sends 20 moves a second at 30, 60 or 144 frames a second, and none while standing")]
    static void Throttle()
    {
        foreach (int rate in new[] { 30, 60, 144 })
        {
            Fixture fixture = Fixture.Seated();
            for (int frame = 0; frame < 2 * rate; frame++)
            {
                fixture.Client.Move(new ZonePose { X = Math.Min(frame, rate - 1) });
                fixture.Pass(1000.0 / rate);
            }
            // The first, and then one a tick. The last may be one more.
            Same(fixture.Moves.Count() == 20 || fixture.Moves.Count() == 21, true);
            Same(fixture.Moves.Last().PosInfo.X, rate - 1);
        }
    }

    [Check("drops a waiting move at a correction, and sends one early before a game message")]
    static void Corrected()
    {
        Fixture fixture = Fixture.Seated();
        fixture.Client.Move(new ZonePose { X = 1 });
        fixture.Client.Move(new ZonePose { X = 2 });
        fixture.Hear(new ServerPacket { Correction = new Correction { Number = 3, PosInfo = new PosInfo { X = 50 } } }).Pass(50);
        fixture.Client.Move(new ZonePose { X = 51 });
        fixture.Client.Move(new ZonePose { X = 52 });
        fixture.Client.SendGame(new byte[0]);
        Sequence(fixture.Moves.Select(move => $"{move.PosInfo.X} {move.LastCorrection} {move.Visit}"), "1 0 7", "51 3 7", "52 3 7");
        Same(fixture.Socket.Sent.Last().Game.Visit, 7u);
        Throws<ArgumentOutOfRangeException>(() => fixture.Client.Move(new ZonePose { Y = double.NaN }));
    }

    [Check("converts the wire's axes to Unity's and back, so that a player faces where they walk")]
    static void AxesConvert()
    {
        var pose = new ZonePose { X = 100, Y = -250, Z = 75, Yaw = 30, Animation = 4 };
        Same(pose.ToPosition(), new Vector3(-2.5f, 0.75f, 1));
        Same(Axes.ToPose(pose.ToPosition(), pose.ToRotation(), 4), pose);
        var rightwards = new ZonePose { Y = 100, Yaw = 90 };
        Same(rightwards.ToRotation(), Quaternion.LookRotation(rightwards.ToPosition()));
    }
}
