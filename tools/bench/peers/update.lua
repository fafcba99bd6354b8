-- The `normal` update for a batch, counted once. ARGV: the producer, its seq, the readings as msgpack rows.
if tonumber(redis.call('HGET', 'producers', ARGV[1]) or -1) >= tonumber(ARGV[2]) then
  return 0
end
redis.call('HSET', 'producers', ARGV[1], ARGV[2])
local readings = cmsgpack.unpack(ARGV[3])
for _, reading in ipairs(readings) do
  local precision, weighted, n = 0, 0, 0
  local state = redis.call('GET', reading.name)
  if state then
    precision, weighted, n = struct.unpack('ddd', state)
  end
  redis.call('SET', reading.name,
             struct.pack('ddd', precision + 1 / reading.var, weighted + reading.value / reading.var, n + 1))
end
return #readings
