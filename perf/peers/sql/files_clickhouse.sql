-- ClickHouse over a CSV file of trades. Times stay integers, and the output is in any order.

-- name: declare
-- It is told that every name has six bytes and no cell is empty, and may round as it parses.
SET precise_float_parsing = 0, input_format_null_as_default = 0, input_format_csv_empty_as_default = 0,
    input_format_defaults_for_omitted_fields = 0;

CREATE VIEW trades AS SELECT * FROM file(
  '$file', CSVWithNames, 'time Int64, asset FixedString(6), price Float64, amount Float64, user_id String');

-- name: candles
SELECT intDiv(time, 14400000) * 14400000 AS start, asset,
       argMin(price, time), max(price), min(price), argMax(price, time),
       sum(amount), sum(price * amount) / sum(amount), count()
FROM trades GROUP BY start, asset
INTO OUTFILE '$output' TRUNCATE FORMAT CSV;

-- name: outliers
-- Loading the file once is faster than reading it twice.
CREATE TABLE loaded ENGINE = Memory AS SELECT * FROM trades;

SELECT time, asset, user_id, price, amount, threshold
FROM loaded
JOIN (SELECT asset, quantileExact(0.99)(amount) AS threshold FROM loaded GROUP BY asset) AS thresholds
USING asset
WHERE amount >= threshold
INTO OUTFILE '$output' TRUNCATE FORMAT CSV;
