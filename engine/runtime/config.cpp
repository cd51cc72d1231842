#include "engine/runtime/config.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <set>

#include <fmt/format.h>
#include <toml++/toml.h>

#include <tapeline/error.hpp>

#include "engine/runtime/setting_keys.hpp"

namespace tapeline::runtime {
namespace {

std::string flag_of(std::string key) {
  std::ranges::replace(key, '_', '-');
  return key == "intervals" ? "--interval" : "--" + key;
}

class ConfigReader {
 public:
  ConfigReader(std::string path, const Shortcuts& shortcuts)
      : path_(std::move(path)), shortcuts_(&shortcuts) {}

  Config read() {
    Config config{.views = {}};
    const toml::table file = parse_file();
    for (const auto& [key, node] : file) {
      if (key == "max_future") {
        const std::string text = text_of(node);
        at(key, [&] { config.max_future_ns = parse_non_negative_duration_ns(text); });
      } else if (key == "sync_interval") {
        const std::string text = text_of(node);
        at(key, [&] { config.sync_interval_ns = parse_positive_duration_ns(text); });
      } else if (key == "retain") {
        for (const auto& [kind, age] : table_of(key, node, "[retain], then a line such as trades = \"90d\""))
          set(config.retention, kind, age);
      } else if (key == "outliers") {
        read_views(key, node, config.views.outliers);
      } else if (key == "candles") {
        read_views(key, node, config.views.candles);
      } else if (key == "averages") {
        read_views(key, node, config.views.averages);
      } else {
        fail(key.source(), fmt::format("unknown key '{}'; the keys here are averages, candles, max_future, "
                                       "outliers, retain, sync_interval",
                                       key.str()));
      }
    }
    if (view_names_.empty()) {
      read_view({}, config.views.outliers.emplace_back());
      read_view({}, config.views.candles.emplace_back());
      read_view({}, config.views.averages.emplace_back());
    }
    for (const auto& [key, text] : *shortcuts_) {
      if (!used_shortcuts_.contains(key))
        throw UsageError(fmt::format("{}: no view in {} has this setting", flag_of(key), path_));
    }
    return config;
  }

 private:
  toml::table parse_file() const {
    if (path_.empty()) return {};
    if (!std::filesystem::exists(path_) || std::filesystem::is_directory(path_))
      throw UsageError(path_ + ": no such file");
    try {
      return toml::parse_file(path_);
    } catch (const toml::parse_error& error) {
      fail(error.source(), error.description());
    }
  }

  template <class View>
  void read_views(const toml::key& kind, const toml::node& node, std::vector<View>& views) {
    for (const auto& [name, settings] : table_of(kind, node, fmt::format("[{}.NAME]", kind.str()))) {
      const toml::table& table =
          table_of(name, settings, fmt::format("[{}.NAME] above the settings", kind.str()));
      if (name.empty() || !ipc::is_plain_name(name.str())) {
        fail(name.source(), "a view's name is 1 to 48 bytes, with no control characters");
      }
      if (!view_names_.emplace(name.str()).second) {
        fail(name.source(), fmt::format("two views are named '{}'", name.str()));
      }
      views.emplace_back().name = name.str();
      read_view(table, views.back());
    }
  }

  template <class Settings>
  void read_view(const toml::table& table, Settings& settings) {
    for (const auto& [key, node] : table) set(settings, key, node);
    apply_shortcuts(settings);
  }

  void read_view(const toml::table& table, views::OutlierSettings& view) {
    for (const auto& [key, node] : table) {
      if (key != "assets") set(view.rule, key, node);
    }
    apply_shortcuts(view.rule);
    check_can_alert(view.rule, table);

    const auto assets = table.find("assets");
    if (assets == table.end()) return;
    const std::string form = fmt::format("[outliers.{}.assets.\"ASSET\"]", view.name);
    for (const auto& [asset, settings] : table_of(assets->first, assets->second, form)) {
      if (asset.empty() || asset.length() > max_asset_bytes)
        fail(asset.source(), "an asset's name is 1 to 64 bytes");
      views::OutlierRule& rule = view.rule_by_asset[std::string(asset.str())] = view.rule;
      for (const auto& [key, node] : table_of(asset, settings, form)) set(rule, key, node);
      check_can_alert(rule, settings);
    }
  }

  void check_can_alert(const views::OutlierRule& rule, const toml::node& node) const {
    if (rule.min_days <= rule.days) return;
    fail(node.source(), fmt::format("min_days ({}) is more than days ({}), so nothing could alert",
                                    rule.min_days, rule.days));
  }

  template <class Settings>
  void set(Settings& settings, const toml::key& key, const toml::node& node) const {
    const auto& setters = setters_of(settings);
    const auto setter = setters.find(key.str());
    if (setter == setters.end()) {
      std::vector<std::string_view> keys;
      keys.reserve(setters.size());
      for (const auto& known : setters) keys.push_back(known.first);
      fail(key.source(),
           fmt::format("unknown key '{}'; the keys here are {}", key.str(), fmt::join(keys, ", ")));
    }
    const std::string text = text_of(node);
    at(key, [&] { setter->second(settings, text); });
  }

  template <class Settings>
  void apply_shortcuts(Settings& settings) {
    for (const auto& [key, setter] : setters_of(settings)) {
      const auto shortcut = shortcuts_->find(std::string(key));
      if (shortcut == shortcuts_->end()) continue;
      used_shortcuts_.insert(shortcut->first);
      try {
        setter(settings, shortcut->second);
      } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", flag_of(shortcut->first), error.what()));
      }
    }
  }

  // The value as it would be typed on the command line.
  std::string text_of(const toml::node& node) const {
    const toml::array* items = node.as_array();
    if (items == nullptr) return text_of_single(node);
    std::vector<std::string> texts;
    for (const toml::node& item : *items) texts.push_back(text_of_single(item));
    return fmt::to_string(fmt::join(texts, ","));
  }

  std::string text_of_single(const toml::node& node) const {
    if (const auto text = node.value_exact<std::string>()) return *text;
    if (const auto flag = node.value_exact<bool>()) return fmt::to_string(*flag);
    if (const auto whole = node.value_exact<std::int64_t>()) return fmt::to_string(*whole);
    const auto number = node.value_exact<double>();
    if (!number) fail(node.source(), "expected a string, a number, true or false");
    // The shortest decimal that gives this double is the one that the user wrote.
    std::array<char, 400> digits{};
    return {digits.data(),
            std::to_chars(digits.begin(), digits.end(), *number, std::chars_format::fixed).ptr};
  }

  const toml::table& table_of(const toml::key& key, const toml::node& node, std::string_view form) const {
    if (!node.is_table()) fail(key.source(), fmt::format("'{}' is out of place; write {}", key.str(), form));
    return *node.as_table();
  }

  template <class Action>
  void at(const toml::key& key, Action action) const {
    try {
      action();
    } catch (const UsageError& error) {
      fail(key.source(), fmt::format("{}: {}", key.str(), error.what()));
    }
  }

  [[noreturn]] void fail(const toml::source_region& where, std::string_view cause) const {
    if (!where.begin)
      throw UsageError(path_.empty() ? std::string(cause) : fmt::format("{}: {}", path_, cause));
    throw UsageError(fmt::format("{}:{}: {}", path_, where.begin.line, cause));
  }

  std::string path_;
  const Shortcuts* shortcuts_;
  std::set<std::string> used_shortcuts_;
  std::set<std::string> view_names_;
};

}  // namespace

ipc::ViewSummary Config::summary() const {
  ipc::ViewSummary summary{!views.outliers.empty(), !views.candles.empty(), !views.averages.empty()};
  if (!summary.has_candles) return summary;
  const auto& first = views.candles.front();
  summary.days_start_together = std::ranges::all_of(views.candles, [&](const auto& view) {
    return view.tz == first.tz && view.offset_ns == first.offset_ns;
  });
  summary.day_offset_ns = first.offset_ns;
  summary.day_zone = first.tz;
  for (const auto& view : views.candles) {
    for (const auto& interval : view.intervals) {
      summary.shortest_interval_ns = std::min(summary.shortest_interval_ns, interval.nominal_ns());
      summary.longest_interval_ns = std::max(summary.longest_interval_ns, interval.nominal_ns());
    }
  }
  return summary;
}

Config load_config(const std::string& path, const Shortcuts& shortcuts) {
  return ConfigReader(path, shortcuts).read();
}

std::filesystem::path default_data_directory(const std::string& engine) {
  const auto absolute_path_in = [](const char* variable) {
    const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
    return value != nullptr && value[0] == '/' ? std::optional<std::filesystem::path>(value) : std::nullopt;
  };
  ipc::engine_segment_name(engine);  // which checks the name
  if (const auto state = absolute_path_in("XDG_STATE_HOME")) return *state / "tapeline" / engine;
  if (const auto home = absolute_path_in("HOME")) return *home / ".local/state/tapeline" / engine;
  throw UsageError("neither XDG_STATE_HOME nor HOME is set; give --data DIR");
}

}  // namespace tapeline::runtime
