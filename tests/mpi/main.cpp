#define CATCH_CONFIG_RUNNER
#include <mpi.h>

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#include <catch2/catch.hpp>
#endif

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  Catch::Session session;
  // Collective calls match only if all ranks take the tests in one order.
  session.configData().rngSeed = 1;
  const int status = session.run(argc, argv);
  MPI_Finalize();
  return status;
}
