#pragma once

// The build reads the package's version from these lines. They are macros so that `#if` can test them.
#define REGRESS_VERSION_MAJOR 2
#define REGRESS_VERSION_MINOR 0
#define REGRESS_VERSION_PATCH 0
