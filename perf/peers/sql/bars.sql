-- ClickHouse: minute bars that are already in memory, to 4h candles.

-- name: load
-- Assets are numbered, as they are in tapeline's views.
CREATE TABLE bars ENGINE = Memory AS
SELECT * REPLACE (toUInt16(substring(asset, 4)) AS asset) FROM file('$file', CSVWithNames,
  'time UInt32, asset String, open Float64, high Float64, low Float64, close Float64, volume Float64');

-- name: candles
SELECT intDiv(time, 14400) AS bucket, asset,
       argMin(open, time), max(high), min(low), argMax(close, time), sum(volume)
FROM bars GROUP BY bucket, asset
SETTINGS max_threads = $threads FORMAT $format;
