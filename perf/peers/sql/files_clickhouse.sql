-- ClickHouse over a CSV file of trades. Times stay integers, and the output is in any order.

-- name: declare
CREATE VIEW $trades AS SELECT * FROM file(
  '$file', CSVWithNames, 'time Int64, asset $asset_type, price Float64, amount Float64, user_id String');

-- name: candles
SELECT intDiv(time, 14400000) * 14400000 AS start, asset,
       argMin(price, time), max(price), min(price), argMax(price, time),
       sum(amount), sum(price * amount) / sum(amount), count()
FROM $trades GROUP BY start, asset
INTO OUTFILE '$output' TRUNCATE FORMAT CSV;

-- name: load
CREATE OR REPLACE TABLE loaded ENGINE = Memory AS SELECT * FROM $trades;

-- name: outliers
SELECT time, asset, user_id, price, amount, threshold
FROM $trades AS trades
JOIN (SELECT asset, quantileExact(0.99)(amount) AS threshold FROM $trades GROUP BY asset) AS thresholds
USING asset
WHERE amount >= threshold
INTO OUTFILE '$output' TRUNCATE FORMAT CSV;
