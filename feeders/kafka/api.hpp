// The part of librdkafka's C API that is used.
#pragma once

#include <memory>

#include <librdkafka/rdkafka.h>

#include "ipc/lazy_library.hpp"

namespace tapeline::kafka {

struct Api {
  LazyLibrary library{"librdkafka.so.1"};

  TAPELINE_LAZY_FUNCTION(rd_kafka_clusterid);
  TAPELINE_LAZY_FUNCTION(rd_kafka_conf);
  TAPELINE_LAZY_FUNCTION(rd_kafka_conf_destroy);
  TAPELINE_LAZY_FUNCTION(rd_kafka_conf_get);
  TAPELINE_LAZY_FUNCTION(rd_kafka_conf_new);
  TAPELINE_LAZY_FUNCTION(rd_kafka_conf_set);
  TAPELINE_LAZY_FUNCTION(rd_kafka_conf_set_dr_msg_cb);
  TAPELINE_LAZY_FUNCTION(rd_kafka_conf_set_error_cb);
  TAPELINE_LAZY_FUNCTION(rd_kafka_conf_set_log_cb);
  TAPELINE_LAZY_FUNCTION(rd_kafka_conf_set_opaque);
  TAPELINE_LAZY_FUNCTION(rd_kafka_consume_batch_queue);
  TAPELINE_LAZY_FUNCTION(rd_kafka_consume_queue);
  TAPELINE_LAZY_FUNCTION(rd_kafka_consume_start_queue);
  TAPELINE_LAZY_FUNCTION(rd_kafka_consume_stop);
  TAPELINE_LAZY_FUNCTION(rd_kafka_destroy);
  TAPELINE_LAZY_FUNCTION(rd_kafka_err2str);
  TAPELINE_LAZY_FUNCTION(rd_kafka_fatal_error);
  TAPELINE_LAZY_FUNCTION(rd_kafka_flush);
  TAPELINE_LAZY_FUNCTION(rd_kafka_last_error);
  TAPELINE_LAZY_FUNCTION(rd_kafka_mem_free);
  TAPELINE_LAZY_FUNCTION(rd_kafka_message_destroy);
  TAPELINE_LAZY_FUNCTION(rd_kafka_message_errstr);
  TAPELINE_LAZY_FUNCTION(rd_kafka_metadata);
  TAPELINE_LAZY_FUNCTION(rd_kafka_metadata_destroy);
  TAPELINE_LAZY_FUNCTION(rd_kafka_new);
  TAPELINE_LAZY_FUNCTION(rd_kafka_poll);
  TAPELINE_LAZY_FUNCTION(rd_kafka_produce);
  TAPELINE_LAZY_FUNCTION(rd_kafka_query_watermark_offsets);
  TAPELINE_LAZY_FUNCTION(rd_kafka_queue_destroy);
  TAPELINE_LAZY_FUNCTION(rd_kafka_queue_new);
  TAPELINE_LAZY_FUNCTION(rd_kafka_seek);
  TAPELINE_LAZY_FUNCTION(rd_kafka_topic_destroy);
  TAPELINE_LAZY_FUNCTION(rd_kafka_topic_new);
};

// The first call loads the library, and throws Error if it cannot.
inline const Api& api() {
  static const Api loaded;
  return loaded;
}

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

}  // namespace tapeline::kafka
