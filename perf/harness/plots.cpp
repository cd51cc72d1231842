#include "perf/harness/plots.hpp"

#include <array>
#include <cmath>
#include <vector>

#include <fmt/core.h>

namespace tapeline::perf {
namespace {

constexpr std::string_view grey = "#757f8a";
constexpr std::string_view blue = "#2f81f7";
constexpr std::string_view orange = "#d9730d";
constexpr std::string_view purple = "#a45ee5";

// Both axes are logarithmic, so `x` and `y` are powers of ten.
struct Point {
  double x;
  double y;
};

struct Line {
  std::string_view name;
  std::string_view colour;
  bool dashed = false;
  std::vector<Point> points;

  void add(double x, std::uint64_t ns) {
    points.push_back({x, std::log10(static_cast<double>(std::max<std::uint64_t>(ns, 1)))});
  }
};

struct Tick {
  double x;
  std::string label;
};

struct Chart {
  std::string_view title;
  std::string_view caption;
  std::string_view x_name;
  std::vector<Tick> ticks;  // the first and last are the ends of the axis
  std::vector<Line> lines;
  bool marks_points = false;
};

// Such as "500 k", with a unit for each power of 1,000.
std::string with_unit(double value, const std::array<std::string_view, 4>& units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1e3;
  return fmt::format("{:.3g}{}", value, units.at(unit));
}

std::string escaped(std::string_view text) {
  std::string out;
  for (const char byte : text)
    out += byte == '&' || byte == '<' || byte == '>' ? fmt::format("&#{};", int{byte}) : std::string{byte};
  return out;
}

class Canvas {
 public:
  explicit Canvas(const Chart& chart) : chart_(&chart) {
    for (const Line& line : chart.lines) {
      for (const Point& point : line.points) {
        least_power_ = std::min(least_power_, static_cast<int>(std::floor(point.y)));
        most_power_ = std::max(most_power_, static_cast<int>(std::floor(point.y)) + 1);
      }
    }
  }

  std::string draw() {
    svg_ = fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
                       R"(viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="13" fill="{2}">)"
                       "\n<title>{3}</title>\n",
                       width, height, grey, escaped(chart_->title));
    add_text(left, 22, chart_->title, R"(font-size="16" font-weight="bold")");
    add_text(left, 42, chart_->caption, R"(font-size="12")");
    add_axes();
    double legend_x = left;
    for (const Line& line : chart_->lines) {
      add_line(line);
      add_path(fmt::format("M{:.0f} 64h24", legend_x), line);
      add_text(legend_x + 30, 68, line.name, R"(text-anchor="start")");
      legend_x += 52 + 7 * static_cast<double>(line.name.size());
    }
    return svg_ + "</svg>\n";
  }

 private:
  static constexpr int width = 760;
  static constexpr int height = 440;
  static constexpr double left = 64;
  static constexpr double right = width - 40;
  static constexpr double top = 88;
  static constexpr double bottom = height - 52;

  double x_of(double x) const {
    const double least = chart_->ticks.front().x;
    return left + (right - left) * (x - least) / (chart_->ticks.back().x - least);
  }

  double y_of(double y) const {
    return bottom - (bottom - top) * (y - least_power_) / (most_power_ - least_power_);
  }

  void add_text(double x, double y, std::string_view text, std::string_view attributes) {
    svg_ += fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" {}>{}</text>\n", x, y, attributes, escaped(text));
  }

  void add_path(std::string_view path, const Line& style) {
    svg_ += fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="2" stroke-linejoin="round"{}/>)"
                        "\n",
                        path, style.colour, style.dashed ? R"( stroke-dasharray="5 4")" : "");
  }

  void add_axes() {
    std::string grid;
    for (int power = least_power_; power <= most_power_; ++power) {
      grid += fmt::format("M{} {:.1f}H{}", left, y_of(power), right);
      add_text(left - 8, y_of(power) + 4, with_unit(std::pow(10, power), {" ns", " µs", " ms", " s"}),
               R"(text-anchor="end")");
    }
    for (const Tick& tick : chart_->ticks) {
      grid += fmt::format("M{:.1f} {}V{}", x_of(tick.x), top, bottom);
      add_text(x_of(tick.x), bottom + 20, tick.label, R"(text-anchor="middle")");
    }
    add_text((left + right) / 2, bottom + 42, chart_->x_name, R"(text-anchor="middle")");
    svg_ += fmt::format("<path d=\"{}\" stroke=\"{}\" stroke-opacity=\"0.3\"/>\n", grid, grey);
  }

  void add_line(const Line& line) {
    std::string path;
    for (const Point& point : line.points) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x_of(point.x), y_of(point.y));
      if (!chart_->marks_points) continue;
      svg_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3\" fill=\"{}\"/>\n", x_of(point.x),
                          y_of(point.y), line.colour);
    }
    add_path(path, line);
  }

  const Chart* chart_;
  int least_power_ = 9;
  int most_power_ = 0;
  std::string svg_;
};

}  // namespace

std::string plot_percentiles(const Distribution& floor, const Distribution& to_detection,
                             const Distribution& to_subscriber, std::string_view caption) {
  constexpr int points_per_nine = 24;
  const auto nines_of = [](const Distribution& distribution) {
    return std::log10(static_cast<double>(distribution.sorted().size()));
  };
  const int nines = std::max(1, static_cast<int>(std::ceil(nines_of(to_subscriber))));
  Chart chart{"Latency by percentile", caption, "percentile"};
  for (int nine = 0; nine <= nines; ++nine) {
    chart.ticks.push_back({static_cast<double>(nine),
                           fmt::format("{:.{}f}%", 100 - 100 * std::pow(10, -nine), std::max(0, nine - 2))});
  }
  const auto add = [&](Line line, const Distribution& distribution) {
    if (distribution.empty()) return;
    // One step beyond 1 - 1/n, which is where the greatest of n samples begins.
    const int last =
        std::min(nines * points_per_nine, static_cast<int>(nines_of(distribution) * points_per_nine) + 1);
    for (int step = 0; step <= last; ++step) {
      const double x = static_cast<double>(step) / points_per_nine;
      line.add(x, distribution.at(1 - std::pow(10, -x)));
    }
    chart.lines.push_back(std::move(line));
  };
  add({"floor", grey, true}, floor);
  add({"publish to detection", orange}, to_detection);
  add({"publish to subscriber", blue}, to_subscriber);
  return Canvas(chart).draw();
}

std::string plot_sweep(std::span<const SweepPoint> points, std::string_view caption) {
  constexpr double margin = 0.1;
  Chart chart{.title = "Publish to subscriber, against load",
              .caption = caption,
              .x_name = "trades a second",
              .ticks = {{std::log10(points.front().rate) - margin, ""}},
              .marks_points = true};
  for (const SweepPoint& point : points)
    chart.ticks.push_back({std::log10(point.rate), with_unit(point.rate, {"", "k", "M", "G"})});
  chart.ticks.push_back({chart.ticks.back().x + margin, ""});
  const auto add = [&](Line line, Percentiles SweepPoint::*way, std::uint64_t Percentiles::*percentile) {
    for (const SweepPoint& point : points) line.add(std::log10(point.rate), point.*way.*percentile);
    chart.lines.push_back(std::move(line));
  };
  add({"p50", blue}, &SweepPoint::to_subscriber, &Percentiles::p50);
  add({"p99", orange}, &SweepPoint::to_subscriber, &Percentiles::p99);
  add({"p99.9", purple}, &SweepPoint::to_subscriber, &Percentiles::p999);
  add({"floor's p50", blue, true}, &SweepPoint::floor, &Percentiles::p50);
  add({"floor's p99", orange, true}, &SweepPoint::floor, &Percentiles::p99);
  return Canvas(chart).draw();
}

}  // namespace tapeline::perf
