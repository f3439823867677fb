#pragma once

// Model files: `save`, `load` and `AnyModel`. This header needs nlohmann/json.

#include "regress/serialize/load.hpp"
#include "regress/serialize/save.hpp"
