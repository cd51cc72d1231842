#pragma once

#include <sstream>
#include <string>

#include <CLI/CLI.hpp>

namespace tapeline::app {

// Keeps --help within 80 columns, and free of the parser's own notation.
class HelpFormatter final : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(name_columns); }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_items_expected_max() == 0 ? "" : " " + option->get_type_name();
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    std::istringstream words(option->get_description());
    std::string text;
    std::size_t line_start = 0;
    for (std::string word; words >> word; text += word) {
      if (text.empty()) continue;
      const bool fits = text.size() - line_start + word.size() < 79 - name_columns;
      text += fits ? ' ' : '\n';
      if (!fits) line_start = text.size();
    }
    return text;
  }

 private:
  static constexpr std::size_t name_columns = 28;
};

}  // namespace tapeline::app
