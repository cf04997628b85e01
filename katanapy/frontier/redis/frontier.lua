-- Everything that workers do to a shared crawl. One call runs a list of steps atomically and
-- returns what the last one gave. ARGV is the worker, its lease in milliseconds, the depth limit,
-- and then each step as its name, its number of arguments, and those.

local META, ROWS, INDEX, RESULTS, EDGES, ITEMS, LEASES, PARKED_KEYS, ACTIVE, WORKERS, SIZES,
  STOPS, STOP_LOG, PACES, CONTENTS, NOTES, PLACES = unpack(KEYS)
local worker, lease_time, max_depth = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

-- Those of `State`, and one for a held entry whose record a worker is writing.
local QUEUED, LEASED, HELD, PARKED, DONE, RELEASING = 0, 1, 2, 3, 4, 5
local KEY_BYTES = 8
local TARGETS_PER_POLL = 40
local KEEP_SECONDS = 7 * 24 * 3600

local call = redis.call
local clock = call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
local steps = {}

-- Rows. INDEX sorts them as the SQLite frontier's index does: target, state, depth, rank, age.

local function prefix(target, state, depth)
  return target .. '\0' .. state .. string.format('%011d', depth)
end

local function member(row)
  return prefix(row.target, row.state, row.depth) .. row.rank .. string.format('%012d', row.age)
    .. row.key
end

local function load(key)
  local packed = call('HGET', ROWS, key)
  if not packed then return nil end
  local row = {key = key}
  row.target, row.state, row.depth, row.rank, row.age, row.guess, row.unsafe, row.entry,
    row.source = cmsgpack.unpack(packed)
  row.member = member(row)
  return row
end

local function store(row)
  if row.member then call('ZREM', INDEX, row.member) end
  row.member = member(row)
  call('ZADD', INDEX, 0, row.member)
  call('HSET', ROWS, row.key, cmsgpack.pack(row.target, row.state, row.depth, row.rank, row.age,
    row.guess, row.unsafe, row.entry, row.source))
  call('SADD', ACTIVE, row.target)
end

local function move(row, state)
  row.state = state
  if state == LEASED or state == RELEASING then
    call('HSET', LEASES, row.key, worker)
  else
    call('HDEL', LEASES, row.key)
  end
  store(row)
end

local function report(row)
  return {row.entry, row.target, row.depth, row.source, call('HGET', ITEMS, row.key) or ''}
end

local function span(target, state, deepest)
  return '[' .. prefix(target, state, 0), '(' .. prefix(target, state, deepest + 1)
end

local function first(target, state, deepest, count, from_the_end)
  local low, high = span(target, state, deepest)
  if from_the_end then return call('ZREVRANGEBYLEX', INDEX, high, low, 'LIMIT', 0, count) end
  return call('ZRANGEBYLEX', INDEX, low, high, 'LIMIT', 0, count)
end

local function count(target, state, deepest)
  return call('ZLEXCOUNT', INDEX, span(target, state, deepest))
end

local function take(members, state)
  local taken = {}
  for i, found in ipairs(members) do
    local row = load(found:sub(-KEY_BYTES))
    move(row, state)
    taken[i] = report(row)
  end
  return taken
end

local function lowest_open_depth(target)
  local lowest = max_depth + 1
  for state = QUEUED, LEASED do
    local found = first(target, state, max_depth, 1)[1]
    if found then lowest = math.min(lowest, tonumber(found:sub(#target + 3, #target + 13))) end
  end
  return lowest
end

-- A shorter way to a page is a shorter way to its links. An edge is a key and '0' or '1' of depth.
local function shorten_links(parent)
  local pending, done = {parent}, 0
  while done < #pending do
    done = done + 1
    local depth, edges = pending[done].depth, call('HGET', EDGES, pending[done].key) or ''
    for at = 1, #edges, KEY_BYTES + 1 do
      local row = load(edges:sub(at, at + KEY_BYTES - 1))
      local shorter = depth + edges:sub(at + KEY_BYTES, at + KEY_BYTES)
      if row and shorter < row.depth then
        row.depth = shorter
        store(row)
        pending[#pending + 1] = row
      end
    end
  end
end

-- The queue.

function steps.add(key, target, depth, rank, guess, unsafe, entry, source)
  local seen = {key = key, target = target, state = QUEUED, depth = tonumber(depth), rank = rank,
    guess = tonumber(guess), unsafe = tonumber(unsafe), entry = entry, source = source}
  local row = load(key)
  if not row then
    seen.age = call('HINCRBY', META, 'entries', 1)
    return store(seen)
  end
  local is_better = 2 * seen.depth + seen.guess < 2 * row.depth + row.guess
  local replaces = row.state == QUEUED
    and (seen.unsafe > row.unsafe or (is_better and seen.unsafe == row.unsafe))
  local is_shorter = seen.depth < row.depth
  if replaces then row.guess, row.unsafe, row.entry = seen.guess, seen.unsafe, entry end
  if replaces or is_shorter then
    row.depth, row.source = math.min(row.depth, seen.depth), source
    store(row)
  end
  if is_shorter then shorten_links(row) end
end

function steps.view(target)
  local lowest = lowest_open_depth(target)
  return {count(target, QUEUED, max_depth), count(target, LEASED, max_depth),
    count(target, HELD, lowest), lowest}
end

function steps.lease(target, wanted, depth_first)
  local members = {}
  if call('HEXISTS', STOPS, target) == 0 then
    members = first(target, QUEUED, max_depth, wanted, depth_first == '1')
  end
  return {take(members, LEASED), steps.view(target)}
end

function steps.release(target, wanted)
  local members = first(target, HELD, lowest_open_depth(target), wanted)
  return {take(members, RELEASING), steps.view(target)}
end

function steps.claim(key)
  local row = load(key)
  return take({row and row.state == QUEUED and row.member or nil}, LEASED)
end

function steps.finish(key, state, leased_depth, result, edges, item)
  local row = load(key)
  if not row or row.state > LEASED then return end
  call('HSET', RESULTS, key, result)
  if edges ~= '' then call('HSET', EDGES, key, edges) end
  if item ~= '' then call('HSET', ITEMS, key, item) end
  move(row, tonumber(state))
  if row.state == PARKED then call('SADD', PARKED_KEYS, key) end
  -- Another worker found a shorter way while this one had it.
  if row.depth < tonumber(leased_depth) then shorten_links(row) end
end

function steps.released(key)
  local row = load(key)
  if row and (row.state == RELEASING or row.state == HELD) then
    call('HDEL', ITEMS, key)
    move(row, DONE)
  end
end

function steps.commit(records_size)
  call('HSET', SIZES, worker, records_size)
end

function steps.page(low, high, wanted)
  local lines = {}
  for i, found in ipairs(call('ZRANGEBYLEX', INDEX, low, high, 'LIMIT', 0, wanted)) do
    local row = load(found:sub(-KEY_BYTES))
    lines[i] = {found, row.age, call('HGET', RESULTS, row.key) or '', report(row)}
  end
  return lines
end

-- Leases.

local function return_lease(key)
  local row = load(key)
  move(row, row.state == RELEASING and HELD or QUEUED)
end

local function return_leases(holder, kept)
  local leases = call('HGETALL', LEASES)
  for i = 1, #leases, 2 do
    if leases[i + 1] == holder and not kept[leases[i]] then return_lease(leases[i]) end
  end
end

local function dismiss(holder)
  return_leases(holder, {})
  call('ZREM', WORKERS, holder)
  call('HDEL', META, 'idle ' .. holder)
  if call('HGET', META, 'closer') == holder and call('HEXISTS', META, 'closed') == 0 then
    call('HDEL', META, 'closer')
  end
end

local function dismiss_the_dead()
  for _, holder in ipairs(call('ZRANGEBYSCORE', WORKERS, '-inf', now)) do dismiss(holder) end
end

function steps.give_back(key)
  if call('HGET', LEASES, key) == worker then return_lease(key) end
end

-- A lost reply may have held leases. And nobody could renew theirs while Redis was away.
function steps.reconnect(keys)
  local kept = {}
  for at = 1, #keys, KEY_BYTES do kept[keys:sub(at, at + KEY_BYTES - 1)] = true end
  return_leases(worker, kept)
  for _, holder in ipairs(call('ZRANGE', WORKERS, 0, -1)) do
    call('ZADD', WORKERS, 'GT', now + lease_time, holder)
  end
end

-- Workers.

local function reopen()
  for _, key in ipairs(call('SMEMBERS', PARKED_KEYS)) do
    call('HDEL', RESULTS, key)
    call('HDEL', ITEMS, key)
    move(load(key), QUEUED)
  end
  call('DEL', PARKED_KEYS, STOPS, STOP_LOG)
  call('HDEL', META, 'closer', 'closed')
  for _, key in ipairs(KEYS) do call('PERSIST', key) end
end

-- Gives the crawl's terms, the length of this worker's records, and where a finished crawl closed.
function steps.join(terms, resumes)
  local size = call('HGET', SIZES, worker)
  if resumes == '1' and not size then return {} end
  local closed_by_another = call('HEXISTS', META, 'closed') == 1
    and call('HGET', META, 'closer') ~= worker
  dismiss(worker)
  dismiss_the_dead()
  if resumes == '1' and call('ZCARD', WORKERS) == 0 and not closed_by_another then
    reopen()
    call('HSET', META, 'terms', terms)
  end
  call('HSETNX', META, 'terms', terms)
  local agreed = call('HGET', META, 'terms')
  if agreed == terms then
    call('HSETNX', SIZES, worker, 0)
    call('ZADD', WORKERS, now + lease_time, worker)
  end
  return {agreed, size or '0', call('HGET', META, 'closed') or ''}
end

-- Gives new stops, targets with requests to send, targets with records to write, and the phase.
function steps.poll(stops_known, is_idle)
  dismiss_the_dead()
  local queued, releasable = {}, {}
  for _, target in ipairs(call('SRANDMEMBER', ACTIVE, TARGETS_PER_POLL)) do
    local view = steps.view(target)
    local has_requests = view[1] > 0 and call('HEXISTS', STOPS, target) == 0
    if has_requests then queued[#queued + 1] = target end
    if view[3] > 0 then releasable[#releasable + 1] = target end
    if not has_requests and view[3] == 0 then call('SREM', ACTIVE, target) end
  end
  local is_over = is_idle == '1' and #queued + #releasable == 0
  call(is_over and 'HSET' or 'HDEL', META, 'idle ' .. worker, is_over and 1 or '')
  is_over = is_over and call('EXISTS', ACTIVE, LEASES) == 0
  for _, other in ipairs(is_over and call('ZRANGE', WORKERS, 0, -1) or {}) do
    is_over = is_over and call('HEXISTS', META, 'idle ' .. other) == 1
  end
  if is_over then call('HSETNX', META, 'closer', worker) end
  local phase = call('HEXISTS', META, 'closed') == 1 and 'closed'
    or call('HGET', META, 'closer') == worker and 'close' or 'work'
  return {call('LRANGE', STOP_LOG, stops_known, -1), queued, releasable, phase}
end

function steps.closed(place)
  call('HSET', META, 'closed', place)
end

-- Gives whether this was the last worker of an unfinished crawl.
function steps.leave()
  dismiss(worker)
  dismiss_the_dead()
  if call('HEXISTS', META, 'closed') == 0 then return call('ZCARD', WORKERS) == 0 and 1 or 0 end
  for _, key in ipairs(KEYS) do call('EXPIRE', key, KEEP_SECONDS) end
  return 0
end

-- Stops and rate limits.

function steps.stop(target, reason)
  if call('HSETNX', STOPS, target, reason) == 1 then
    call('RPUSH', STOP_LOG, target .. ' ' .. reason)
  end
end

local function opens_at(name)
  return tonumber(call('HGET', PACES, name)) or 0
end

function steps.pause(target, time)
  call('HSET', PACES, 'pause ' .. target, math.max(opens_at('pause ' .. target), now + time))
end

-- Takes pairs of a limit's name and its spacing. Gives a stop reason, or milliseconds to wait.
function steps.turn(target, catch_up, ...)
  local stop = call('HGET', STOPS, target)
  if stop then return stop end
  local limits, opens = {...}, opens_at('pause ' .. target)
  for i = 1, #limits, 2 do opens = math.max(opens, opens_at(limits[i])) end
  if opens > now then return math.ceil(opens - now) end
  for i = 1, #limits, 2 do
    call('HSET', PACES, limits[i], math.max(opens_at(limits[i]), now - catch_up) + limits[i + 1])
  end
  return 0
end

-- Contents, places and notes.

-- Gives the first URLs with this text and with these bytes, and SimHashes that others added.
function steps.content(target, exact, body, url, hashes_known)
  local same_text, same_bytes = target .. '\0t' .. exact, target .. '\0b' .. exact .. body
  call('HSETNX', CONTENTS, same_text, url)
  call('HSETNX', CONTENTS, same_bytes, url)
  local hashes = {}
  for n = hashes_known + 1, tonumber(call('HGET', CONTENTS, target) or 0) do
    hashes[#hashes + 1] = call('HGET', CONTENTS, target .. '\0n' .. n)
  end
  return {call('HGET', CONTENTS, same_text), call('HGET', CONTENTS, same_bytes), hashes}
end

function steps.add_simhash(target, simhash, url)
  if call('HSETNX', CONTENTS, target .. '\0s' .. simhash, url) == 1 then
    call('HSET', CONTENTS, target .. '\0n' .. call('HINCRBY', CONTENTS, target, 1), simhash)
  end
end

function steps.simhash_url(target, simhash)
  return call('HGET', CONTENTS, target .. '\0s' .. simhash)
end

function steps.take_place(target, group, key, limit)
  local places = target .. '\0' .. group
  if call('HEXISTS', PLACES, places .. '\0' .. key) == 1 then return 1 end
  if tonumber(call('HGET', PLACES, places) or 0) >= tonumber(limit) then return 0 end
  call('HSET', PLACES, places .. '\0' .. key, call('HINCRBY', PLACES, places, 1))
  return 1
end

-- NOTES is a sorted set of target, name and value, so that a target's are adjacent.
local function starting(text)
  return '[' .. text .. '\0', '(' .. text .. '\1'
end

function steps.remember(target, name, value)
  call('ZREMRANGEBYLEX', NOTES, starting(target .. '\0' .. name))
  call('ZADD', NOTES, 0, target .. '\0' .. name .. '\0' .. value)
end

function steps.recall(target)
  return call('ZRANGEBYLEX', NOTES, starting(target))
end

function steps.ping() end

-- The call. It gives whether the worker had been taken for dead, and the last step's result.

local was_dismissed, result = 0, nil
if ARGV[4] ~= 'join' then
  if call('HEXISTS', SIZES, worker) == 0 then
    return redis.error_reply('it no longer holds this crawl; was it restarted without its data?')
  end
  -- With no lease time, a worker that has left may still read.
  if lease_time > 0 then was_dismissed = call('ZADD', WORKERS, now + lease_time, worker) end
end
local at = 4
while ARGV[at] do
  local last = at + 1 + ARGV[at + 1]
  result = steps[ARGV[at]](unpack(ARGV, at + 2, last))
  at = last + 1
end
return {was_dismissed, result}
