// The header as a C compiler sees it.
#include <tapeline/tapeline.h>

// Publishes a trade with nothing but defaults around it, and receives its alert.
tapeline_status round_trip_in_c99(const char* engine, int64_t time_ns, tapeline_alert* alert) {
  const tapeline_producer_options producer_options = {.engine = engine};
  const tapeline_subscriber_options subscriber_options = {.engine = engine};
  tapeline_trade trade = {.time_ns = time_ns, .price = 97.5, .amount = 12};
  tapeline_handle producer = 0;
  tapeline_handle alerts = 0;

  tapeline_status status = tapeline_open_alerts(&subscriber_options, &alerts, NULL);
  if (status == TAPELINE_OK) status = tapeline_open_producer(&producer_options, &producer, NULL);
  if (status == TAPELINE_OK) status = tapeline_get_asset(producer, "BTC-USDT", &trade.asset, NULL);
  if (status == TAPELINE_OK) status = tapeline_publish_trade(producer, &trade, NULL);
  if (status == TAPELINE_OK) status = tapeline_flush(producer, NULL, NULL);
  if (status == TAPELINE_OK) status = tapeline_poll_alert(alerts, alert, NULL);
  tapeline_close(producer, NULL);
  tapeline_close(alerts, NULL);
  return status;
}
