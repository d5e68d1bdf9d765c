#include "Zoneline/Connection.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <string_view>
#include <utility>

namespace zoneline {
namespace {

constexpr std::uint32_t kProtocolVersion = 1;
constexpr double kFirstBackoffMs = 250;
constexpr double kLongestBackoffMs = 4000;
/// A link that ends sooner than this counts as a failed try, so the backoff grows if a server welcomes and then drops.
constexpr double kStableLinkMs = 5000;
constexpr double kTokenWaitMs = 15000;
constexpr int kMaxRedirects = 4;
constexpr int kMaxHelloRetries = 3;

bool has_scheme(const std::string& url, std::string_view scheme) {
  const auto same = [](char lower, unsigned char any) { return lower == std::tolower(any); };
  return url.size() > scheme.size() && std::equal(scheme.begin(), scheme.end(), url.begin(), same);
}

bool is_secure_url(const std::string& url) { return has_scheme(url, "wss://"); }

bool is_socket_url(const std::string& url) {
  const auto printable = [](unsigned char letter) { return letter > ' '; };
  return (is_secure_url(url) || has_scheme(url, "ws://")) && std::all_of(url.begin(), url.end(), printable);
}

}  // namespace

void Connection::open(Options options) {
  if (status_ == Status::kClosing) {
    reopen_with_ = std::move(options);
    return;
  }
  options_ = std::move(options);
  status_ = Status::kConnecting;
  url_order_ = options_.urls;
  resume_key_.clear();
  failures_ = hello_retries_ = 0;
  backoff_.start(0);
  if (url_order_.empty() || !std::all_of(url_order_.begin(), url_order_.end(), is_socket_url)) {
    close({CloseReason::kBadOptions, "urls must be one or more ws:// or wss:// addresses"});
  }
}

void Connection::close(Closed cause) {
  if (status_ == Status::kClosed) return;
  reopen_with_.reset();
  owner_.stopping();
  if (status_ == Status::kClosing) return;
  status_ = Status::kClosing;
  closing_ = std::move(cause);
  backoff_.cancel();
  token_.reset();
  link_.close_when_delivered();
}

void Connection::resync(const char* fault) { link_.abandon({CloseReason::kBadFrame, fault}); }

bool Connection::send(const v1::ClientPacket& packet) { return status_ == Status::kConnected && link_.send(packet); }

void Connection::poll() {
  while (const v1::ServerPacket* packet = link_.next()) receive(*packet);
  if (const std::optional<Closed> cause = link_.loss()) lost(*cause);
  if (backoff_.fires()) dial_next();
  if (token_ && (token_->answered || token_wait_.times_out())) open_link();
  if (status_ == Status::kClosing && !link_.is_open()) stop();
}

void Connection::dial_next() {
  std::rotate(url_order_.begin(), url_order_.begin() + 1, url_order_.end());
  redirects_ = 0;
  dial(url_order_.back(), resume_key_, "");
}

void Connection::dial(std::string url, std::string resume_key, std::string ticket) {
  url_ = std::move(url);
  hello_.name = options_.name;
  hello_.game_version = options_.game_version;
  hello_.protocol_version = kProtocolVersion;
  hello_.reads_absolute_rows = true;
  hello_.resume_key = std::move(resume_key);
  hello_.ticket = std::move(ticket);

  token_ = std::make_shared<TokenSlot>();
  token_wait_.start(kTokenWaitMs);
  const TokenReply reply = [slot = token_](std::optional<std::string> token) { *slot = {true, std::move(token)}; };
  if (options_.token_provider) return options_.token_provider(reply);
  reply(options_.token);
}

void Connection::open_link() {
  const std::shared_ptr<TokenSlot> slot = std::exchange(token_, nullptr);
  if (!slot->token) return lost({CloseReason::kTokenFailed, slot->answered ? "" : "no answer"});
  v1::ClientPacket packet;
  packet.mutable_hello() = hello_;
  packet.mutable_hello().token = *slot->token;
  wire::Bytes bytes;
  const wire::Error error = wire::encode(packet, bytes);
  if (error != wire::Error::kNone) return close({CloseReason::kBadOptions, wire::describe(error)});
  link_.open(url_, std::move(bytes));
}

void Connection::receive(const v1::ServerPacket& packet) {
  using Kind = v1::ServerPacket::KindCase;
  const Kind kind = packet.kind_case();
  if (kind == Kind::kRedirect) return follow(packet.redirect());
  if (kind == Kind::kWelcome) welcomed(packet.welcome());
  if (kind == Kind::kJoined || kind == Kind::kQueued || kind == Kind::kRefused) redirects_ = 0;
  owner_.receive(packet);
}

void Connection::welcomed(const v1::Welcome& welcome) {
  if (status_ == Status::kConnecting) failures_ = 0;
  status_ = Status::kConnected;
  resume_key_ = welcome.resume_key;
  welcomed_at_ms_ = platform_.now_ms();
  url_order_ = {url_};
  for (const std::string& other : options_.urls) {
    if (other != url_) url_order_.push_back(other);
  }
}

void Connection::follow(const v1::Redirect& redirect) {
  // The new node is sent the token, so a redirect from wss:// to ws:// would expose it.
  const bool allowed = is_socket_url(redirect.url) && (is_secure_url(redirect.url) || !is_secure_url(url_));
  if (!allowed || ++redirects_ > kMaxRedirects) {
    const std::string detail = allowed ? "too many redirects in a row" : "from " + url_ + " to " + redirect.url;
    close({CloseReason::kBadRedirect, detail});
    // A server that has redirected the player answers no ping.
    return close_socket();
  }
  // After a welcome, the ticket identifies the player. Before one, the redirect answers a resume, which needs its key.
  std::string resume_key = status_ == Status::kConnected ? std::string() : resume_key_;
  link_.close(static_cast<int>(v1::CloseCode::kRedirected));
  drop_link();
  dial(redirect.url, std::move(resume_key), redirect.ticket);
  listener_.on_redirecting(redirect.url);
}

void Connection::lost(const Closed& cause) {
  drop_link();
  const bool first = status_ == Status::kConnecting;
  // The address works, but the game stalled before it could send `hello`, so the same one is tried again.
  if (first && cause.reason == CloseReason::kHelloTimeout && hello_retries_++ < kMaxHelloRetries) {
    return dial(url_, hello_.resume_key, hello_.ticket);
  }
  failures_ += 1;
  // A first connection tries each address once, so that the caller soon hears of a wrong one.
  const int retries = first ? static_cast<int>(options_.urls.size()) - 1 : options_.max_reconnects;
  if (cause.is_final() || failures_ > retries) return close(cause);
  if (first) return backoff_.start(0);
  back_off(cause);
}

void Connection::back_off(const Closed& cause) {
  const double ceiling_ms = std::fmin(std::ldexp(kFirstBackoffMs, failures_ - 1), kLongestBackoffMs);
  const double delay_ms = std::round(ceiling_ms * (1 + platform_.random()) / 2);
  backoff_.start(delay_ms);
  listener_.on_reconnecting(cause, failures_, static_cast<int>(delay_ms));
}

void Connection::drop_link() {
  if (status_ != Status::kConnected) return;
  status_ = Status::kReconnecting;
  if (platform_.now_ms() - welcomed_at_ms_ >= kStableLinkMs) failures_ = 0;
  owner_.interrupted();
}

void Connection::stop() {
  owner_.stopped();
  status_ = Status::kClosed;
  if (reopen_with_) return open(*std::exchange(reopen_with_, std::nullopt));
  listener_.on_closed(std::exchange(closing_, {}));
}

}  // namespace zoneline
