#pragma once

// Plots as standalone SVG.
#include "regress/plot/distribution_plots.hpp"
#include "regress/plot/heatmap.hpp"
#include "regress/plot/plot.hpp"
#include "regress/plot/regression_plots.hpp"
