// Publishes an exchange's trades, which come on standard input as SEQUENCE TIME_NS SYMBOL PRICE AMOUNT USER:
//
//   echo "1 $(date +%s%N) BTC-USDT 97250.5 12.5 u42" | feed_handler [ENGINE]
//
// After a crash, give it the same lines again: each trade is applied once.
#include <cstdint>
#include <iostream>
#include <sstream>
#include <string>

#include <tapeline/tapeline.hpp>

int main(int argc, char** argv) try {
  tapeline::Producer feed({.engine = argc > 1 ? argv[1] : "default", .feed = "exchange"});
  // A handler with a connection would ask the exchange to replay from here.
  const std::uint64_t first_missing = feed.resume_position();

  std::uint64_t unreadable = 0;
  for (std::string line, symbol, user; std::getline(std::cin, line);) {
    std::uint64_t sequence = 0;
    std::int64_t time_ns = 0;
    double price = 0;
    double amount = 0;
    if (!(std::istringstream(line) >> sequence >> time_ns >> symbol >> price >> amount >> user)) {
      std::cerr << "not a trade: " << line << '\n';
      ++unreadable;
    } else if (sequence >= first_missing) {
      feed.publish({.time_ns = time_ns,
                    .asset = feed.asset(symbol),
                    .price = price,
                    .amount = amount,
                    .user_id = user,
                    .position = sequence});
    }
  }

  const tapeline::Counts counts = feed.flush();
  std::cout << "resumed at " << first_missing << ", applied " << counts.applied() << '\n';
  tapeline::for_each_rejection(counts, [](tapeline::Outcome cause, std::uint64_t count) {
    std::cerr << count << " rejected: " << tapeline::describe(cause) << '\n';
  });
  return unreadable + counts.rejected() == 0 ? 0 : 1;
} catch (const tapeline::Error& error) {
  std::cerr << "feed_handler: " << error.what() << '\n';
  return 1;
}
