#pragma once

// Both units include every entry point, so a definition that lacks `inline` fails the link.
#include <regress/core/version.hpp>
#include <regress/csv.hpp>
#include <regress/plot.hpp>
#include <regress/regress.hpp>

#ifdef WITH_JSON
#include <regress/json.hpp>
#endif
#ifdef WITH_MPI
#include <regress/mpi.hpp>
#if !defined(OMPI_SKIP_MPICXX) || !defined(MPICH_SKIP_MPICXX)
#error "the package did not disable the C++ bindings of MPI"
#endif
#endif

static_assert(REGRESS_VERSION_MAJOR == 2);

#ifndef _OPENMP
#error "the package did not pass on the flag for OpenMP"
#endif
