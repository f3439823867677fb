#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Just enough reading of SVG to test what a plot draws.
namespace test {

struct Element {
  std::string tag;
  std::string content;

  double number(const std::string& attribute) const {
    return std::stod(tag.substr(tag.find(' ' + attribute + "=\"") + attribute.size() + 3));
  }
};

inline std::vector<Element> elements(const std::string& svg, const std::string& name) {
  std::vector<Element> found;
  const std::string start = '<' + name + ' ';
  for (std::size_t at = svg.find(start); at != std::string::npos; at = svg.find(start, at + 1)) {
    const std::size_t end = svg.find('>', at) + 1;
    found.push_back({svg.substr(at, end - at), svg.substr(end, svg.find('<', end) - end)});
  }
  return found;
}

inline bool shows_text(const std::string& svg, std::string_view text) {
  return svg.contains('>' + std::string(text) + "</text>");
}

/// Whether no coordinate is NaN, infinite, or so large that it must come from one.
inline bool coordinates_are_sane(const std::string& svg) {
  return !svg.contains("nan") && !svg.contains("inf") && !svg.contains("e+1") &&
         elements(svg, "svg").at(0).number("width") < 1e5;
}

}  // namespace test
