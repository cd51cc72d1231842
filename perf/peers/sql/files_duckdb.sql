-- DuckDB over a CSV file of trades. Times stay integers, and the output is in any order.

-- name: declare
SET preserve_insertion_order = false;
CREATE $view_or_table trades AS FROM read_csv('$file', header = true, auto_detect = false, columns = {
  time: 'BIGINT', asset: 'VARCHAR', price: 'DOUBLE', amount: 'DOUBLE', user_id: 'VARCHAR'});

-- name: candles
COPY (
  SELECT time // 14400000 * 14400000 AS start, asset,
         arg_min(price, time), max(price), min(price), arg_max(price, time),
         sum(amount), sum(price * amount) / sum(amount), count(*)
  FROM trades GROUP BY start, asset
) TO '$output' (HEADER false);

-- name: outliers
-- oracle.sql explains the quantile.
COPY (
  SELECT time, asset, user_id, price, amount, threshold
  FROM trades
  JOIN (SELECT asset, quantile_disc(amount, 0.9900000001) AS threshold FROM trades GROUP BY asset)
  USING (asset)
  WHERE amount >= threshold
) TO '$output' (HEADER false);
