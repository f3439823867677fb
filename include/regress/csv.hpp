#pragma once

// Tables in CSV files.

#include "regress/table/csv_reader.hpp"
#include "regress/table/read_csv.hpp"
#include "regress/table/write_csv.hpp"
