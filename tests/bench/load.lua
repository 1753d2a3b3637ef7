-- A load for wrk with one thread. `done` prints its figures as a last line of JSON. The variable LOAD names a folder:
--
--   items     one a line; each takes the place of @@ in the body, or else in the path
--   body      makes it a POST that sends each item once and then ends; without it, items are drawn at random
--   pattern   what each reply to a POST must match; a line then says `captured` and the capture, or `refused`

local ffi = require("ffi")
ffi.cdef("int getpid(void); int kill(int process, int signal);")
local SIGINT, FOREVER = 2, 1e9

-- wrk has room for few descriptors, so no file stays open.
local function read(name)
  local file = io.open(os.getenv("LOAD") .. "/" .. name)
  if not file then return nil end
  local content = file:read("*a")
  file:close()
  return content
end

local body, pattern, items = read("body"), read("pattern"), {}
for item in read("items"):gmatch("[^\n]+") do
  items[#items + 1] = item
end

if body then
  local reserved, sent, answered = 0, 0, 0

  -- Each connection asks this before each request. Those for which no item is left stay silent.
  function delay()
    reserved = reserved + 1
    return reserved <= #items and 0 or FOREVER
  end

  -- wrk shares the cores with the server, so it reuses a request that has not changed.
  local last_item, last_request

  function request()
    -- wrk makes one request that it never sends, before any delay.
    sent = math.min(sent + 1, reserved)
    local item = items[sent] or ""
    if item ~= last_item then
      last_item, last_request = item, wrk.format("POST", nil, nil, (body:gsub("@@", item)))
    end
    return last_request
  end

  function response(status, _, reply)
    local capture = status == 200 and reply:match(pattern)
    io.write(capture and "captured " .. capture or "refused " .. reply:sub(1, 500), "\n")
    answered = answered + 1
    if answered == #items then
      wrk.thread:stop()
      ffi.C.kill(ffi.C.getpid(), SIGINT) -- wrk's main thread would sleep out the whole duration
    end
  end
elseif #items > 0 then
  math.randomseed(ffi.C.getpid())

  function request()
    return wrk.format("GET", (wrk.path:gsub("@@", items[math.random(#items)])))
  end
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests": %d, "seconds": %f, "errors": %d, "median": %f, "p99": %f}',
    summary.requests, summary.duration / 1e6,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    latency:percentile(50) / 1e6, latency:percentile(99) / 1e6))
end
