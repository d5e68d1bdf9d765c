using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Zoneline.V1;

namespace Zoneline
{
    public enum ClientStatus { Closed, Connecting, Connected, Reconnecting, Closing }

    interface IConnectionOwner
    {
        void Receive(ServerPacket packet);

        /// <summary>The link has ended, so no answer will come on it.</summary>
        void Interrupted();

        /// <summary>The connection has begun to close, so every request made until now has failed.</summary>
        void Stopping(CloseCause cause);

        /// <summary>The connection has closed, and the player has no seat.</summary>
        void Stopped();
    }

    /// <summary>
    /// Keeps one player connected. When a link, which is one WebSocket, ends or is redirected, it opens the next.
    /// </summary>
    sealed class Connection : ILinkOwner
    {
        const uint ProtocolVersion = 1;
        const int DefaultMaxReconnects = 40;
        const double FirstBackoffMs = 250;
        const double LongestBackoffMs = 4000;

        // A link that ends sooner than this counts as a failed try,
        // so the backoff grows if a server welcomes and then drops.
        const double StableLinkMs = 5000;
        const double TokenWaitMs = 15000;
        const int MaxRedirects = 4;
        const int MaxHelloRetries = 3;
        const int NormalClosure = 1000;

        readonly Platform platform;
        readonly ZoneEvents events;
        readonly IConnectionOwner owner;
        ConnectOptions options;
        List<string> urls;

        // The addresses to try, next first.
        List<string> urlOrder;
        double dialAtMs = double.PositiveInfinity;
        string url;
        Hello hello;
        Task<string> token;
        Deadline tokenDeadline;
        Link link;
        CloseCause closingCause;

        // Open was called during a close, and takes effect when the close is done.
        bool reopen;
        ClientStatus status;
        string resumeKey;
        double welcomedAtMs;
        int failures;
        int redirects;
        int helloRetries;
        uint lastRequestId;

        public Connection(Platform platform, ZoneEvents events, IConnectionOwner owner)
        {
            this.platform = platform;
            this.events = events;
            this.owner = owner;
        }

        public ClientStatus Status => reopen ? ClientStatus.Connecting : status;

        public bool IsStopped => Status == ClientStatus.Closed || Status == ClientStatus.Closing;

        public bool Open(ConnectOptions chosen)
        {
            var given = new List<string>(chosen.Urls ?? new string[0]);
            if (given.Count == 0 || !given.TrueForAll(IsSocketUrl))
            {
                throw new ArgumentException($"Urls must be ws:// or wss://, not [{string.Join(", ", given)}]");
            }
            if (!IsStopped) return false;
            options = chosen;
            urls = given;
            if (status == ClientStatus.Closing) reopen = true;
            else Start();
            return true;
        }

        /// <summary>Never repeats, so an answer to an earlier link's request cannot pass for a new one's.</summary>
        public uint NextRequestId() => ++lastRequestId;

        /// <summary>False if there is no link to send on.</summary>
        public bool Send(ClientPacket packet)
        {
            if (status != ClientStatus.Connected) return false;
            link.Send(packet);
            return true;
        }

        /// <summary>The close finishes in Poll, since a listener may call this in the middle of a tick.</summary>
        public void Close(CloseCause cause)
        {
            if (status == ClientStatus.Closed) return;
            reopen = false;
            owner.Stopping(cause);
            if (status == ClientStatus.Closing) return;
            status = ClientStatus.Closing;
            closingCause = cause;
            dialAtMs = double.PositiveInfinity;
            link?.Close(NormalClosure);
        }

        public void Poll()
        {
            if (platform.NowMs() >= dialAtMs) DialNext();
            bool waitIsOver = token != null && (token.IsCompleted || tokenDeadline.HasPassed(platform.NowMs()));
            if (waitIsOver && status != ClientStatus.Closing) OpenLink();
            link?.Poll();
            if (status == ClientStatus.Closing && (link == null || link.Ended)) Stop(closingCause);
        }

        void ILinkOwner.Receive(ServerPacket packet)
        {
            switch (packet.KindCase)
            {
                case ServerPacket.KindOneofCase.Redirect:
                    Follow(packet.Redirect);
                    return;
                case ServerPacket.KindOneofCase.Welcome:
                    Welcomed(packet.Welcome);
                    break;
                case ServerPacket.KindOneofCase.Joined:
                case ServerPacket.KindOneofCase.Queued:
                case ServerPacket.KindOneofCase.Refused:
                    redirects = 0;
                    break;
            }
            owner.Receive(packet);
        }

        void ILinkOwner.FrameEnded() => events.dispatcher.RunDeferred();

        public void Lost(CloseCause cause)
        {
            DropLink();
            bool first = status == ClientStatus.Connecting;
            // The address works, but the game stalled before it could send hello, so the same one is tried again.
            if (first && cause.Reason == CloseReason.HelloTimeout && helloRetries++ < MaxHelloRetries)
            {
                Dial(url, hello);
                return;
            }
            failures++;
            // A first connection tries each address once, so that the caller soon hears of a wrong one.
            int retries = first ? urls.Count - 1 : options.MaxReconnects ?? DefaultMaxReconnects;
            if (cause.IsFinal || failures > retries) Close(cause);
            else if (first) dialAtMs = platform.NowMs();
            else BackOff(cause);
        }

        void Start()
        {
            urlOrder = new List<string>(urls);
            resumeKey = "";
            failures = helloRetries = 0;
            dialAtMs = platform.NowMs();
            reopen = false;
            status = ClientStatus.Connecting;
        }

        void DialNext()
        {
            string next = urlOrder[0];
            urlOrder.RemoveAt(0);
            urlOrder.Add(next);
            redirects = 0;
            dialAtMs = double.PositiveInfinity;
            Dial(next, new Hello { ResumeKey = resumeKey });
        }

        void Dial(string to, Hello credentials)
        {
            url = to;
            hello = credentials;
            tokenDeadline = new Deadline(platform.NowMs() + TokenWaitMs);
            token = AskForToken();
        }

        // Returns the provider's own task. Awaiting it would add a step that waits for Unity's main thread.
        Task<string> AskForToken()
        {
            try
            {
                if (options.TokenProvider == null) return Task.FromResult("");
                return options.TokenProvider() ?? throw new InvalidOperationException("TokenProvider returned null");
            }
            catch (Exception error)
            {
                return Task.FromException<string>(error);
            }
        }

        void OpenLink()
        {
            Task<string> answer = token;
            token = null;
            var reason = CloseReason.TokenFailed;
            try
            {
                if (!answer.IsCompleted) throw new TimeoutException("no answer");
                hello.Token = answer.GetAwaiter().GetResult() ?? "";
                hello.Name = options.Name ?? "";
                hello.GameVersion = options.GameVersion ?? "";
                hello.ProtocolVersion = ProtocolVersion;
                hello.ReadsAbsoluteRows = true;
                reason = CloseReason.Unreachable;
                link = new Link(platform.OpenTransport(url), hello, platform.NowMs, this);
            }
            catch (Exception error)
            {
                Lost(new CloseCause(reason, error.Message));
            }
        }

        void Welcomed(Welcome welcome)
        {
            if (status == ClientStatus.Connecting) failures = 0;
            status = ClientStatus.Connected;
            resumeKey = welcome.ResumeKey;
            welcomedAtMs = platform.NowMs();
            urlOrder = urls.FindAll(other => other != url);
            urlOrder.Insert(0, url);
        }

        void Follow(Redirect redirect)
        {
            redirects++;
            // The new node is sent the token, so a redirect from wss:// to ws:// would expose it.
            bool allowed = IsSocketUrl(redirect.Url) && (IsSecure(redirect.Url) || !IsSecure(url));
            if (!allowed || redirects > MaxRedirects)
            {
                string detail = allowed
                    ? $"more than {MaxRedirects} redirects in a row"
                    : $"from {url} to {redirect.Url}";
                Close(new CloseCause(CloseReason.BadRedirect, detail));
                return;
            }
            // After a welcome, the ticket identifies the player.
            // Before one, the redirect answers a resume, which needs its key.
            string key = status == ClientStatus.Connected ? "" : resumeKey;
            link.Close((int)CloseCode.Redirected);
            DropLink();
            Dial(redirect.Url, new Hello { ResumeKey = key, Ticket = redirect.Ticket });
            events.dispatcher.Raise(events.redirecting, redirect.Url);
        }

        void BackOff(CloseCause cause)
        {
            double ceilingMs = Math.Min(FirstBackoffMs * Math.Pow(2, failures - 1), LongestBackoffMs);
            int delayMs = (int)Math.Round(ceilingMs * (1 + platform.Random()) / 2);
            dialAtMs = platform.NowMs() + delayMs;
            var reconnect = new Reconnect { Cause = cause, Attempt = failures, DelayMs = delayMs };
            events.dispatcher.Raise(events.reconnecting, reconnect);
        }

        void DropLink()
        {
            link = null;
            if (status != ClientStatus.Connected) return;
            status = ClientStatus.Reconnecting;
            if (platform.NowMs() - welcomedAtMs >= StableLinkMs) failures = 0;
            owner.Interrupted();
        }

        void Stop(CloseCause cause)
        {
            link = null;
            token = null;
            owner.Stopped();
            status = ClientStatus.Closed;
            if (reopen) Start();
            else events.dispatcher.Raise(events.closed, cause);
        }

        static bool IsSocketUrl(string text) =>
            Uri.TryCreate(text, UriKind.Absolute, out Uri uri) && (uri.Scheme == "ws" || uri.Scheme == "wss");

        static bool IsSecure(string socketUrl) => new Uri(socketUrl).Scheme == "wss";
    }
}
