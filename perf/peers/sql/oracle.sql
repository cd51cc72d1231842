-- DuckDB: the exact threshold of every trade, which joins its asset's last 30 days and is then judged.
-- The file must be in order of time.

-- name: judge_every_trade
CREATE TABLE given AS SELECT time, asset, amount::DOUBLE AS amount FROM read_csv('$file') WHERE amount > 0;

CREATE TABLE trades AS
SELECT *, time // 86400000 AS day, row_number() OVER (PARTITION BY asset ORDER BY rowid) AS place FROM given;

CREATE TABLE days AS
SELECT asset, day, max(max(place)) OVER (PARTITION BY asset) AS last_place,
       min(min(place)) OVER (PARTITION BY asset ORDER BY day RANGE 29 PRECEDING) AS window_start
FROM trades GROUP BY asset, day;

-- quantile_disc takes the value at index ceil(q n) - 1. With q just over 0.99, that is floor(0.99 n).
CREATE TABLE judged AS
SELECT *, quantile_disc(amount, 0.9900000001)
            OVER (PARTITION BY asset ORDER BY place ROWS samples - 1 PRECEDING) AS threshold
FROM (SELECT *, place - window_start + 1 AS samples FROM trades JOIN days USING (asset, day));

-- The lower bound of a value's bucket, of which there are 1,024 to each power of two.
CREATE MACRO bucket_width(x) AS pow(2, floor(log2(x)) - 10);
CREATE MACRO bucket(x) AS floor(x / bucket_width(x)) * bucket_width(x);

-- For each trade in a bucket that ever holds its asset's threshold, how many of its window are there too.
CREATE TABLE sharing AS
SELECT asset, place, count(*)
         OVER (PARTITION BY asset, bucket(amount) ORDER BY place RANGE samples - 1 PRECEDING) AS shared_by
FROM judged
WHERE (asset, bucket(amount)) IN (
  SELECT (asset, bucket(threshold)) FROM judged WHERE amount >= $least_share * threshold);

SELECT asset, time, samples, amount, threshold,
       amount >= $least_share * threshold AS near_alert,
       bucket(amount) = bucket(threshold) AND shared_by > 10 AND 10 * shared_by > samples AS crowded,
       place = last_place AS is_last
FROM judged LEFT JOIN sharing USING (asset, place)
WHERE near_alert OR is_last;
