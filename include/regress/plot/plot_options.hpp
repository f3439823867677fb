#pragma once

#include <string>

namespace regress {

struct PlotOptions {
  std::string title = {};
  std::string xlabel = {};
  std::string ylabel = {};
  bool log_x = false;
  bool log_y = false;
  int width = 560;   ///< Of the data area, in pixels. The page grows around it to hold the labels.
  int height = 360;  ///< Likewise.
};

}  // namespace regress
