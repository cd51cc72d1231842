"""How many alerts would each quantile have raised? Usage: backtest.py [TRADES.csv]"""

import sys

import numpy as np
import pandas as pd
import tapeline


def random_trades(count: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "time": pd.date_range("2024-05-01", "2024-05-31", periods=count),
            "asset": random.choice(["BTC-USDT", "ETH-USDT", "SOL-USDT"], count),
            "price": 100 * np.exp(random.normal(0, 1e-4, count).cumsum()),
            "amount": random.lognormal(0, 1.7, count),
        }
    )


trades = sys.argv[1] if len(sys.argv) > 1 else random_trades(1_000_000)

for quantile in (0.99, 0.999):
    alerts = pd.DataFrame(tapeline.run(trades, quantile=quantile, min_trades=1000))
    print(f"p{quantile * 100:g}: {len(alerts):,} alerts; the furthest above their thresholds:")
    alerts["times_over"] = alerts["amount"] / alerts["threshold"]
    print(alerts.nlargest(3, "times_over")[["time", "asset", "amount", "threshold"]], end="\n\n")

days = pd.DataFrame(tapeline.run(trades, emit="candles", interval="1d"))
print(days.pivot(index="start", columns="asset", values="close").tail())
