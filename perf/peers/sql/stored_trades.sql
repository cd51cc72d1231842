-- ClickHouse: a table of trades with the default codec, merged into one part.

-- name: read_files_exactly
SET date_time_input_format = 'best_effort', precise_float_parsing = 1;

-- name: store
CREATE OR REPLACE TABLE trades ENGINE = MergeTree ORDER BY ($order) AS
SELECT * REPLACE (fromUnixTimestamp64Milli(time) AS time) FROM file('$file', CSVWithNames,
  'time Int64, asset LowCardinality(String), price Float64, amount Float64 $user_id_column');

OPTIMIZE TABLE trades FINAL;

-- name: bytes
SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = 'market' AND table = 'trades';

-- name: in_file
file('$file', CSVWithNames, 'time DateTime64(3), asset String, price Float64, amount Float64, user_id String')

-- name: digest
-- The number of rows and the sum of their hashes, which is the same in any order.
SELECT count(), sum(sipHash64(time, toString(asset), price, amount, toString($user_id))) FROM $table;
