-- ClickHouse: four tables of the same candles, each merged into one part.

-- name: store
SET date_time_input_format = 'best_effort', precise_float_parsing = 1;

CREATE TABLE by_asset (
  start DateTime, asset LowCardinality(String),
  open Float64, high Float64, low Float64, close Float64, volume Float64
) ENGINE = MergeTree ORDER BY (asset, start);

CREATE TABLE by_time AS by_asset ENGINE = MergeTree ORDER BY (start, asset);

CREATE TABLE delta_zstd (
  start DateTime CODEC(Delta, ZSTD), asset LowCardinality(String),
  open Float64 CODEC(Delta, ZSTD), high Float64 CODEC(Delta, ZSTD), low Float64 CODEC(Delta, ZSTD),
  close Float64 CODEC(Delta, ZSTD), volume Float64 CODEC(Delta, ZSTD)
) ENGINE = MergeTree ORDER BY (asset, start);

-- It can hold only prices in cents and whole volumes.
CREATE TABLE tuned (
  start DateTime CODEC(DoubleDelta, ZSTD(9)), asset LowCardinality(String) CODEC(ZSTD(9)),
  close_cents Int32 CODEC(Delta, ZSTD(9)), body_cents Int16 CODEC(ZSTD(9)),
  upper_cents UInt16 CODEC(T64, ZSTD(9)), lower_cents UInt16 CODEC(T64, ZSTD(9)),
  whole_volume UInt32 CODEC(T64, ZSTD(9)),
  open Float64 ALIAS (close_cents - body_cents) / 100,
  high Float64 ALIAS (close_cents - least(body_cents, 0) + upper_cents) / 100,
  low Float64 ALIAS (close_cents - greatest(body_cents, 0) - lower_cents) / 100,
  close Float64 ALIAS close_cents / 100,
  volume Float64 ALIAS whole_volume
) ENGINE = MergeTree ORDER BY (asset, start);

INSERT INTO by_asset SELECT * FROM file('$file', CSVWithNames,
  'time UInt32, asset String, open Float64, high Float64, low Float64, close Float64, volume Float64');
INSERT INTO by_time SELECT * FROM by_asset;
INSERT INTO delta_zstd SELECT * FROM by_asset;
INSERT INTO tuned
SELECT start, asset, round(100 * close), round(100 * (close - open)),
       round(100 * (high - greatest(open, close))), round(100 * (least(open, close) - low)), volume
FROM by_asset;

OPTIMIZE TABLE by_asset FINAL;
OPTIMIZE TABLE by_time FINAL;
OPTIMIZE TABLE delta_zstd FINAL;
OPTIMIZE TABLE tuned FINAL;

-- name: bytes
SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = 'market' AND table = '$table';

-- name: read
-- In any order, where tapeline's are by start and asset.
SELECT start, asset, open, high, low, close, volume FROM $table
WHERE start >= '$since' AND start < '$until' AND $assets

-- name: in_file
file('$file', $format,
     'start DateTime, asset String, open Float64, high Float64, low Float64, close Float64, volume Float64')

-- name: digest
-- The number of rows and the sum of their hashes, which is the same in any order.
SELECT count(), sum(sipHash64(start, toString(asset), open, high, low, close, volume)) FROM $table;
