// The options for Kafka. Only main.cpp includes this.
#pragma once

#include "feeders/kafka/options.hpp"
#include "tools/app/options.hpp"

namespace tapeline::app {

inline void add_kafka_properties(CLI::App& command, kafka::PropertyOptions& properties) {
  // Not straight into the vector, where CLI11 would take a value in brackets for a list.
  command
      .add_option_function<std::string>(
          "-X",
          [&](const std::string& pair) {
            // At once, or the value after a space would be taken for a file.
            if (pair.find('=') == std::string::npos)
              throw CLI::ValidationError("-X takes KEY=VALUE, with no space");
            properties.pairs.push_back(pair);
          },
          "A librdkafka property, as for TLS or SASL; may be repeated")
      ->type_name("KEY=VALUE")
      ->trigger_on_parse();
  add_path(command, "--kafka-properties", "FILE", properties.path,
           "Such properties, one on each line, which keeps secrets off the command line");
}

inline void add_kafka_input(CLI::App& command, kafka::FeedOptions& options) {
  const std::string group = "Reading Kafka";
  command.option_defaults()->group(group);
  CLI::Option* brokers =
      command.add_option("--kafka", options.client.brokers, "The brokers, such as host1:9092,host2:9092")
          ->type_name("BROKERS");
  brokers->needs(command.add_option("--topic", options.client.topic, "Of JSON trades, keyed by asset")
                     ->type_name("NAME"));
  add_parsed(command, "--partitions", "LIST", "Such as 0,2,4-7 (default: all)",
             [&](const std::string& text) { options.partitions = kafka::parse_partitions(text); });
  command.add_flag("--until-end", options.until_end,
                   "Stop where the partitions end now (default: at SIGINT or SIGTERM)");
  add_parsed(
      command, "--accept-gap", "PARTITION:FROM[:TO]",
      "Go on past an offset that the topic lacks, as the error spells it; may be repeated",
      [&](const std::string& text) { options.accepted_gaps.push_back(kafka::parse_accepted_gap(text)); })
      ->trigger_on_parse();
  add_kafka_properties(command, options.client.properties);

  for (CLI::Option* option : command.get_options()) {
    if (option != brokers && option->get_group() == group) option->needs(brokers);
  }
  for (const char* name : {"files", "--synthetic", "--rate", "--speed", "--again", "--bar-length"})
    brokers->excludes(command.get_option(name));
}

}  // namespace tapeline::app
