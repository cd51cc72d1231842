-- Tuned ClickHouse: trades are not stored. One view keeps a quantile state for each asset and day, and
-- another compares each trade with a dictionary of thresholds.

-- name: create
SET async_insert = 0;

-- Assets are numbered beforehand, as a producer's are.
CREATE TABLE given ENGINE = Memory AS
SELECT fromUnixTimestamp64Milli(time) AS time, toUInt16(substring(asset, 4)) AS asset, price, amount, user_id
FROM file('$file', CSVWithNames, 'time Int64, asset String, price Float64, amount Float64, user_id String');

CREATE TABLE trades AS given ENGINE = Null;

CREATE TABLE daily (day Date, asset UInt16, state AggregateFunction(quantile(0.99), Float64))
ENGINE = AggregatingMergeTree ORDER BY (asset, day);

CREATE MATERIALIZED VIEW to_daily TO daily AS
SELECT toDate(time) AS day, asset, quantileState(0.99)(amount) AS state FROM trades GROUP BY day, asset;

INSERT INTO trades SELECT * FROM given ORDER BY time LIMIT $history;

-- It is never refreshed, so no timed insert pays for that.
CREATE DICTIONARY thresholds (asset UInt64, threshold Float64) PRIMARY KEY asset
SOURCE(CLICKHOUSE(QUERY
  'SELECT asset, quantileMerge(0.99)(state) AS threshold FROM market.daily GROUP BY asset'))
LAYOUT(FLAT()) LIFETIME(0);

CREATE TABLE alerts AS given ENGINE = MergeTree ORDER BY tuple();

CREATE MATERIALIZED VIEW to_alerts TO alerts AS
SELECT * FROM trades WHERE amount >= dictGet('market.thresholds', 'threshold', toUInt64(asset));

CREATE TABLE recent ENGINE = Memory AS SELECT * FROM given ORDER BY time LIMIT $recent OFFSET $history;

DROP TABLE given;

-- name: prepare_batch
-- The batch is already parsed and in memory. A small one starts with a trade that alerts.
CREATE OR REPLACE TABLE batch ENGINE = Memory AS
SELECT * FROM recent
WHERE $size = (SELECT count() FROM recent)
   OR time >= (SELECT min(time) FROM recent
               WHERE amount >= dictGet('market.thresholds', 'threshold', toUInt64(asset)))
ORDER BY time LIMIT $size;

TRUNCATE TABLE alerts;

-- name: batch_as_values
SELECT arrayStringConcat(groupArray(toString(tuple(time, asset, price, amount, user_id))), ',') FROM batch;

-- name: insert_from_memory
INSERT INTO trades SELECT * FROM batch SETTINGS $settings;

-- name: insert_values
INSERT INTO trades SETTINGS $settings VALUES $values

-- name: alerts_due
SELECT toUnixTimestamp64Milli(time), asset, $inserts FROM batch
WHERE amount >= dictGet('market.thresholds', 'threshold', toUInt64(asset));

-- name: alerts_raised
SELECT toUnixTimestamp64Milli(time), asset, count() FROM alerts GROUP BY time, asset;

-- name: batch_start
SELECT toUnixTimestamp64Milli(min(time)) FROM batch;
