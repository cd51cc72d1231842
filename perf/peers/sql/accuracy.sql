-- ClickHouse: a quantile state for each day of an asset's last window, merged into its threshold.

-- name: load
SET precise_float_parsing = 1;

CREATE TABLE given ENGINE = Memory AS
SELECT toUInt32(intDiv(time, 86400000)) AS day, asset AS name, amount
FROM file('$file', CSVWithNames, 'time Int64, asset String, amount Float64') WHERE amount > 0;

-- Assets are numbered, as they are in tapeline's views.
CREATE TABLE assets ENGINE = Memory AS
SELECT name, toUInt32(row_number() OVER ()) AS asset, max(day) AS last_day FROM given GROUP BY name;

CREATE TABLE trades ENGINE = Memory AS
SELECT asset, day, amount FROM given JOIN assets USING name WHERE day + 30 > last_day;

-- Arrays count from 1, so the threshold is at floor(0.99 n) + 1.
CREATE TABLE exact ENGINE = Memory AS
WITH arraySort(groupArray(amount)) AS sorted, intDiv(99 * count(), 100) AS rank
SELECT asset, sorted[rank + 1] AS threshold, sorted[greatest(rank, 1)] AS one_rank_lower
FROM trades GROUP BY asset;

-- name: counts
SELECT (SELECT count() FROM given), (SELECT count() FROM trades);

-- name: exact_thresholds
SELECT name, threshold FROM exact JOIN assets USING asset;

-- name: keep_states
CREATE OR REPLACE TABLE states ENGINE = Memory AS
SELECT asset, day, ${function}State($parameters)(amount) AS state FROM trades GROUP BY asset, day
SETTINGS max_threads = 1;

-- name: state_bytes
SELECT sum(length(toString(state))) FROM states;

-- name: verdicts
-- The true alerts, and the false ones. Definitions of a quantile differ by a rank, which is forgiven.
WITH estimates AS (SELECT asset, ${function}Merge($parameters)(state) AS estimate FROM states GROUP BY asset)
SELECT amount, threshold, amount >= estimate AS alerted
FROM trades JOIN (SELECT * FROM exact JOIN estimates USING asset) AS levels USING asset
WHERE amount >= threshold OR (alerted AND amount < one_rank_lower);
