-- ClickHouse: minute bars that are already in memory, to 4h candles.

-- name: load
CREATE TABLE named ENGINE = Memory AS SELECT * FROM file('$file', CSVWithNames,
  'time UInt32, asset LowCardinality(String),
   open Float64, high Float64, low Float64, close Float64, volume Float64');

-- As in tapeline's views.
CREATE TABLE numbered ENGINE = Memory AS
SELECT * REPLACE (CAST(substring(asset, 4), 'UInt16') AS asset) FROM named;

-- name: candles
SELECT intDiv(time, 14400) AS bucket, asset,
       argMin(open, time), max(high), min(low), argMax(close, time), sum(volume)
FROM $bars GROUP BY bucket, asset
SETTINGS max_threads = $threads FORMAT $format;
