// Follows large-trade alerts and adds up their value:
//
//   risk_process [ENGINE [STATE_FILE]]
//
// The total is saved together with the cursor, so a restart counts no alert twice and misses none.
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <string>

#include <tapeline/tapeline.hpp>

using namespace std::chrono_literals;

// By renaming, so that a kill leaves either the old state or the new.
void save(const std::string& path, const tapeline::Cursor& cursor, double total) {
  std::ofstream draft(path + ".draft");
  draft.exceptions(std::ios::failbit | std::ios::badbit);
  draft << cursor.to_string() << ' ' << std::setprecision(17) << total << std::endl;
  std::filesystem::rename(path + ".draft", path);
}

int main(int argc, char** argv) try {
  const std::string state_path = argc > 2 ? argv[2] : "risk.state";
  std::string cursor = "start";
  double total = 0;
  std::ifstream(state_path) >> cursor >> total;

  tapeline::Subscriber<tapeline::Alert> alerts(
      {.engine = argc > 1 ? argv[1] : "default", .from = tapeline::Cursor::parse(cursor)});
  std::cout.precision(12);
  for (auto engine = tapeline::EngineState::running;;) {
    if (const auto alert = alerts.wait(100ms)) {
      total += alert->amount * alert->price.value_or(0);
      save(state_path, alerts.cursor(), total);
      std::cout << alert->user_id << " traded " << alert->amount << ' ' << alert->asset << ", total " << total
                << std::endl;
    }
    // Silence may be a calm market or a dead engine. The subscriber joins the next engine by itself.
    if (const auto now = alerts.engine_state(); now != engine) {
      engine = now;
      std::cout << "the engine is " << tapeline::name_of(engine) << std::endl;
    }
  }
} catch (const std::exception& error) {
  std::cerr << "risk_process: " << error.what() << '\n';
  return 1;
}
