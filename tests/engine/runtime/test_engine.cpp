#include "tests/engine/runtime/test_engine.hpp"

#include <spdlog/spdlog.h>

#include "engine/runtime/engine.hpp"

namespace tapeline::testing {

runtime::Config config_with(const runtime::Shortcuts& shortcuts) {
  runtime::Config config = runtime::load_config("", shortcuts);
  config.views.candles.front().grace_ns = day_ns;
  return config;
}

TestEngine::TestEngine() = default;
TestEngine::TestEngine(const runtime::Config& config, std::size_t shards) { start(config, shards); }
TestEngine::~TestEngine() = default;

void TestEngine::start(const runtime::Config& config, std::size_t shards, Idle idle) {
  spdlog::set_level(spdlog::level::off);  // many tests provoke warnings
  const std::vector cores(shards, runtime::allowed_cores().back());
  engine_ =
      std::make_unique<runtime::Engine>(runtime::EngineOptions{name_.str(), config, cores, idle, {}, data_});
}

void TestEngine::stop() { engine_.reset(); }

}  // namespace tapeline::testing

// ConcurrentQueue hands an emptied block back to its producer through fences, which TSan does not model.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* __tsan_default_suppressions() { return "race:moodycamel::ConcurrentQueue"; }
