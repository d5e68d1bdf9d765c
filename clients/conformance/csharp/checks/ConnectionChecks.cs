using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Zoneline;
using Zoneline.V1;
using static Checks;

static class ConnectionChecks
{
    [Check("doubles its pause up to 4 s, less up to half at random, and dials no sooner")]
    static void Backoff()
    {
        Fixture fixture = new Fixture().Welcome();
        for (int attempt = 1; attempt <= 7; attempt++)
        {
            fixture.Random = attempt == 7 ? 0 : 1;
            Same(fixture.End().Pass(fixture.Reconnects.Last().DelayMs - 1).Sockets.Count, attempt);
            Same(fixture.Pass(1).Sockets.Count, attempt + 1);
        }
        Sequence(fixture.Reconnects.Select(each => each.DelayMs), 250, 500, 1000, 2000, 4000, 4000, 2000);
    }

    [Check("pauses briefly again only after a link has lasted 5 s")]
    static void Steady()
    {
        Fixture fixture = new Fixture().Welcome().End().WaitOutBackoff();
        fixture.Welcome().Pass(4999).End().WaitOutBackoff().Welcome().Pass(5000).End();
        Sequence(fixture.Reconnects.Select(each => each.DelayMs), 250, 500, 250);
    }

    [Check("reconnects to the last good address first, then to the others in turn")]
    static void Route()
    {
        var fixture = new Fixture(new ConnectOptions { Urls = new[] { "ws://a.invalid", "ws://b.invalid" } });
        fixture.End().Pass(0).Welcome().End().WaitOutBackoff().End().WaitOutBackoff();
        Sequence(fixture.Sockets.Select(socket => new Uri(socket.Url).Host[0]), 'a', 'b', 'b', 'a');
    }

    [Check("pings after 5 s of silence, and 7 s later gives the link up but keeps its seat")]
    static void DeadLink()
    {
        Fixture fixture = Fixture.Seated();
        Same(fixture.Pass(4999).Pings, 0);
        Same(fixture.Pass(1).Pings, 1);
        Same(fixture.Pass(6999).Client.Status, ClientStatus.Connected);
        Same(fixture.Pass(1).Reconnects.Single().Cause.Reason, CloseReason.DeadLink);
        Same(fixture.Socket.ClosedWith, (int)CloseCode.DeadLink);
        Same(fixture.Client.Objects.Count, 2);
        Same(fixture.WaitOutBackoff().Welcome(true).Socket.Sent[0].Hello.ResumeKey, "key-1");
    }

    [Check("keeps its link through a frame that lasts a minute")]
    static void Paused()
    {
        Fixture fixture = Fixture.Seated().Pass(60000).Hear(new ServerPacket { Pong = new Pong() }).Pass(60000);
        Same(fixture.Client.Status, ClientStatus.Connected);
        Same(fixture.Pings, 2);
    }

    [Check("waits 5 s for a socket to open, and 17 s for a welcome")]
    static void SlowStart()
    {
        Fixture unopened = new Fixture().Pass(4999);
        Same(unopened.Closed, null);
        Same(unopened.Pass(1).Closed.Reason, CloseReason.Unreachable);
        Fixture ungreeted = new Fixture().Happen(new TransportEvent { Kind = TransportEventKind.Opened }).Pass(5000).Pass(11999);
        Same(ungreeted.Closed, null);
        Same(ungreeted.Pass(1).Closed.Reason, CloseReason.DeadLink);
    }

    [Check("names every close code of the protocol, and no other")]
    static void Reasons()
    {
        for (int code = 4000; code < 4400; code++)
        {
            Fixture fixture = new Fixture().Welcome().End(code);
            CloseCause cause = code < 4200 && code != (int)CloseCode.HelloTimeout ? fixture.Closed : fixture.Reconnects.Single().Cause;
            Same($"{cause.Reason}", Enum.GetName(typeof(CloseCode), code) ?? "UnknownCode");
        }
    }

    [Check("waits for a fresh token before each connection, and reports a provider that fails")]
    static void Tokens()
    {
        var first = new TaskCompletionSource<string>();
        int calls = 0;
        Func<Task<string>> provider = () =>
        {
            if (++calls == 2) throw new Exception("offline");
            return calls == 1 ? first.Task : Task.FromResult("second");
        };
        var fixture = new Fixture(new ConnectOptions { TokenProvider = provider });
        Same(fixture.Pass(100).Sockets.Count, 0);
        first.SetResult("first");
        fixture.Pass(0).Welcome().End().WaitOutBackoff();
        Same($"{fixture.Reconnects.Last().Cause}", "TokenFailed: offline");
        fixture.WaitOutBackoff().Welcome();
        Sequence(fixture.Sockets.Select(socket => socket.Sent[0].Hello.Token), "first", "second");
    }

    [Check("waits 15 s for a token")]
    static void SlowToken()
    {
        var fixture = new Fixture(new ConnectOptions { TokenProvider = () => new TaskCompletionSource<string>().Task });
        Same(fixture.Pass(14999).Closed, null);
        Same($"{fixture.Pass(1).Closed}", "TokenFailed: no answer");
    }

    [Check("takes a finished token at once, though the main thread has yet to run what awaits it")]
    static void TokenDuringPause()
    {
        SynchronizationContext.SetSynchronizationContext(new PausedMainThread());
        var token = new TaskCompletionSource<string>(TaskCreationOptions.RunContinuationsAsynchronously);
        var fixture = new Fixture(new ConnectOptions { TokenProvider = () => token.Task });
        token.SetResult("late");
        Same(fixture.Pass(60000).Sockets.Count, 1);
    }

    sealed class PausedMainThread : SynchronizationContext
    {
        public override void Post(SendOrPostCallback callback, object state) { }
    }

    [Check("gives a link up 2 s after a pause that outlasts the wait for its pong")]
    static void DeadAfterPause()
    {
        Fixture fixture = Fixture.Seated().Pass(5000).Pass(60000);
        Same(fixture.Pass(1999).Client.Status, ClientStatus.Connected);
        Same(fixture.Pass(1).Client.Status, ClientStatus.Reconnecting);
    }

    [Check("opens no socket for a token that arrives after a close")]
    static void LateToken()
    {
        var token = new TaskCompletionSource<string>();
        var fixture = new Fixture(new ConnectOptions { TokenProvider = () => token.Task });
        fixture.Client.Close();
        token.SetResult("late");
        Same(fixture.Pass(0).Pass(0).Closed.Reason, CloseReason.ClosedByClient);
        Same(fixture.Sockets.Count, 0);
    }

    [Check("refuses a redirect that would take its token out of TLS")]
    static void Downgrade()
    {
        Fixture fixture = new Fixture(new ConnectOptions { Urls = new[] { "wss://a.invalid" } }).Welcome();
        fixture.Hear(new ServerPacket { Redirect = new Redirect { Url = "ws://b.invalid" } }).Pass(1000);
        Same(fixture.Closed.Reason, CloseReason.BadRedirect);
        Same(fixture.Sockets.Count, 1);
    }

    [Check("throws at once on a bad address, and ignores a second connect")]
    static void Misuse()
    {
        Throws<ArgumentException>(() => new Fixture(new ConnectOptions { Urls = new[] { "127.0.0.1:7777" } }));
        Throws<ArgumentException>(() => new ZoneClient().Connect(new ConnectOptions()));
        Fixture fixture = new Fixture().Welcome();
        Same(fixture.Client.Connect(new ConnectOptions { Urls = new[] { "ws://b.invalid" } }), false);
        Same(fixture.Pass(0).Sockets.Count, 1);
    }

    [Check("does not call a listener that an earlier one has just removed")]
    static void RemovedListener()
    {
        Fixture fixture = new Fixture().Welcome();
        int spawns = 0;
        Action<ZoneObject> count = spawned => spawns++;
        fixture.Client.Spawned += spawned => fixture.Client.Spawned -= count;
        fixture.Client.Spawned += count;
        Same(fixture.Seat().Client.Objects.Count, 2);
        Same(spawns, 0);
    }

    [Check("finishes a tick and calls the other listeners before it throws a listener's exception")]
    static void ThrowingListener()
    {
        Fixture fixture = new Fixture().Welcome();
        int spawns = 0;
        fixture.Client.Spawned += spawned => throw new DivideByZeroException();
        fixture.Client.Spawned += spawned => spawns++;
        Throws<AggregateException>(() => fixture.Seat());
        Same(spawns, 2);
        Same(fixture.Step(50, 10).Client.Objects[2].Pose.X, 10);
    }

    [Check("can be closed by a listener in the middle of a tick, and connected again")]
    static void CloseInListener()
    {
        Fixture fixture = new Fixture().Welcome();
        fixture.Client.Spawned += spawned => fixture.Client.Close();
        Same(fixture.Seat().Socket.ClosedWith, 1000);
        Same(fixture.End(1000).Closed.Reason, CloseReason.ClosedByClient);
        Same(fixture.Client.Objects.Count, 0);
        fixture.Client.Connect(new ConnectOptions { Urls = new[] { "ws://a.invalid" } });
        Same(fixture.Pass(0).Welcome().Socket.Sent[0].Hello.ResumeKey, "");
    }
}
