using System.Collections.Generic;
using System.Linq;
using Zoneline;
using Zoneline.V1;
using static Checks;

static class SeatingChecks
{
    static ServerPacket Queued(uint position) =>
        new ServerPacket { Queued = new Queued { LevelType = LevelType.Base, Position = position, RequestId = 1 } };

    static ServerPacket Refusal(RequestKind request, uint retryAfterMs) =>
        new ServerPacket { Refused = new Refused { Request = request, RetryAfterMs = retryAfterMs, RequestId = 2 } };

    [Check("reports each place in a queue, and ends the join with the view filled")]
    static void Queue()
    {
        Fixture fixture = new Fixture().Welcome();
        var places = new List<Queued>();
        var views = new List<int>();
        fixture.Client.Queued += places.Add;
        fixture.Client.Join(new JoinOptions { Level = LevelType.Base }, outcome => views.Add(fixture.Client.Objects.Count));
        Same(fixture.Hear(Queued(2)).Hear(Queued(1)).Client.Queue.Position, 1u);
        Same(fixture.Seat().Client.Queue, null);
        Sequence(places.Select(place => place.Position), 2u, 1u);
        Sequence(views, 2);
    }

    [Check("lets a leave supersede a queued join, and reports a refused leave")]
    static void Superseded()
    {
        Fixture fixture = new Fixture().Welcome();
        var outcomes = new List<OutcomeKind>();
        fixture.Client.Join(new JoinOptions { Level = LevelType.Base }, outcome => outcomes.Add(outcome.Kind));
        fixture.Hear(Queued(1)).Client.Leave(outcome => outcomes.Add(outcome.Kind));
        fixture.Hear(Refusal(RequestKind.Leave, 0));
        Sequence(outcomes, OutcomeKind.Superseded, OutcomeKind.Refused);
    }

    [Check("rejoins with its party and instance once forgotten, and tries again at the retry time")]
    static void Rejoin()
    {
        var join = new JoinOptions { Level = LevelType.Base, Channel = 3, PartyKey = "friends", PartySize = 4, InstanceKey = "cave" };
        Fixture fixture = Fixture.Seated(join).End().WaitOutBackoff().Welcome();
        var retries = new List<uint>();
        fixture.Client.Refused += refused => retries.Add(refused.RetryAfterMs);
        Same(fixture.Hear(Refusal(RequestKind.Join, 3000)).Pass(2999).Joins.Count(), 1);
        Sequence(retries, 3000u);
        Sequence(
            fixture.Pass(1).Joins.Select(sent => $"{sent.LevelType} [{sent.Channel}] {sent.Party.Key} {sent.Party.Size} {sent.InstanceKey}"),
            "Base [] friends 4 cave",
            "Base [] friends 4 cave");
    }

    [Check("calls back only from a poll, even when the answer is known at once")]
    static void Deferred()
    {
        Fixture fixture = new Fixture().End();
        var outcomes = new List<OutcomeKind>();
        fixture.Client.Join(new JoinOptions(), outcome => outcomes.Add(outcome.Kind));
        fixture.Client.Ping(outcome => outcomes.Add(outcome.Kind));
        Same(outcomes.Count, 0);
        fixture.Pass(0);
        Sequence(outcomes, OutcomeKind.Disconnected, OutcomeKind.Disconnected);
    }
}
