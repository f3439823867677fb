#pragma once

// Every metric.
#include "regress/metrics/classification.hpp"
#include "regress/metrics/deviances.hpp"
#include "regress/metrics/mean_errors.hpp"
#include "regress/metrics/order_errors.hpp"
#include "regress/metrics/scores.hpp"
