// The Lua that runs in Redis. All that a cluster keeps is in one hash, KEYS[1]: its record under `view`, its `era`, and
// a field for each claimed document. So a Redis that evicts keys cannot drop a claim without ending the era too.
//
// Each script that adds data starts with a write that adds none. A full Redis refuses only a script's first write.

import { MAX_LOST_NODES } from "./directory.js";

const PRELUDE = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function ownerIn(claim)
  local node, expires = string.match(claim or '', '^(%S+) (%d+)$')
  return node and tonumber(expires) >= now and node or false
end`;

/** Deletes the expired claims that dead nodes left behind, about a hundred a second. */
const SWEEP = `
if math.floor(now / 1000) ~= math.floor(view.renewed / 1000) then
  local scan = redis.call('HSCAN', KEYS[1], redis.call('HGET', KEYS[1], 'cursor') or 0, 'MATCH', '*:*', 'COUNT', 100)
  redis.call('HSET', KEYS[1], 'cursor', scan[1])
  for index = 1, #scan[2], 2 do
    if not ownerIn(scan[2][index + 1]) then redis.call('HDEL', KEYS[1], scan[2][index]) end
  end
end`;

/** Forgets the lost nodes that are back, have left on purpose or are dismissed, and then the oldest. */
const TRIM_LOST = `
if beat.leaseMs == 0 then lost[beat.node] = nil end
for _, node in ipairs(beat.dismissed or {}) do lost[node] = nil end
local urls, names = {}, {}
for _, info in pairs(view.nodes) do urls[info.url] = true end
for node, info in pairs(lost) do
  if urls[info.url] then lost[node] = nil else names[#names + 1] = node end
end
table.sort(names, function(a, b) return lost[a].expires > lost[b].expires end)
for index = ${MAX_LOST_NODES + 1}, #names do lost[names[index]] = nil end
view.lost = lost`;

/** The hash has no expiry while any node lives, since the `volatile-*` policies evict the keys that have one. */
const heartbeat = `${PRELUDE}
local beat = cjson.decode(ARGV[1])
redis.call('PERSIST', KEYS[1])

local view = cjson.decode(redis.call('HGET', KEYS[1], 'view') or '{"renewed":0}')
local lost = view.lost or {}
local function lose(node, info) lost[node] = { url = info.url, seats = info.seats, expires = info.expires } end
if now - view.renewed > beat.eraMs then
  for node, info in pairs(view.nodes or {}) do lose(node, info) end
  view = { era = now, renewed = now, epoch = 0, nodes = {}, leases = {} }
end
view.settled = view.settled or now - view.era >= beat.leaseMs and beat.leaseMs > 0

if view.nodes[beat.node] and view.nodes[beat.node].expires > now or not (beat.known and view.settled) then
  beat.info.expires = now + beat.leaseMs
  view.nodes[beat.node] = beat.info
end
for node, info in pairs(view.nodes) do
  if info.expires <= now then
    lose(node, info)
    view.nodes[node] = nil
  end
end
${TRIM_LOST}

local wanted = {}
for _, level in ipairs(beat.levels) do wanted[level] = true end
for level, lease in pairs(view.leases) do
  if not view.nodes[lease.node] or lease.node == beat.node and not wanted[level] then view.leases[level] = nil end
end
if view.settled and view.nodes[beat.node] then
  for _, level in ipairs(beat.levels) do
    if not view.leases[level] then
      view.epoch = math.max(view.epoch + 1, now)
      view.leases[level] = { node = beat.node, epoch = view.epoch }
    end
  end
end
${SWEEP}

view.renewed = now
local encoded = cjson.encode(view)
redis.call('HSET', KEYS[1], 'view', encoded, 'era', string.format('%d', view.era))
if beat.leaseMs == 0 and not next(view.nodes) and not next(lost) then redis.call('PEXPIRE', KEYS[1], beat.eraMs) end
return encoded`;

const claim = `${PRELUDE}
local field, node, from, era, lifeMs = unpack(ARGV)
if redis.call('HGET', KEYS[1], 'era') ~= era then return false end
local owner = ownerIn(redis.call('HGET', KEYS[1], field))
if owner and owner ~= node and owner ~= from then return owner end
redis.call('HDEL', KEYS[1], field)
redis.call('HSET', KEYS[1], field, string.format('%s %d', node, now + lifeMs))
return node`;

const ownerOf = `${PRELUDE}
return ownerIn(redis.call('HGET', KEYS[1], ARGV[1])) or redis.call('HGET', KEYS[1], 'era') == ARGV[2] and ''`;

const release = `${PRELUDE}
if ownerIn(redis.call('HGET', KEYS[1], ARGV[1])) == ARGV[2] then redis.call('HDEL', KEYS[1], ARGV[1]) end`;

export const SCRIPTS = {
  heartbeat: { lua: heartbeat, numberOfKeys: 1 },
  claim: { lua: claim, numberOfKeys: 1 },
  ownerOf: { lua: ownerOf, numberOfKeys: 1 },
  release: { lua: release, numberOfKeys: 1 },
};

/** The methods that `SCRIPTS` add to a client. */
export interface Scripts {
  heartbeat(key: string, heartbeat: string): Promise<string>;
  claim(key: string, field: string, node: string, from: string, era: number, lifeMs: number): Promise<string | null>;
  ownerOf(key: string, field: string, era: number): Promise<string | null>;
  release(key: string, field: string, node: string): Promise<void>;
}
