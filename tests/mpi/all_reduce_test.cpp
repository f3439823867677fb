#include "regress/linear/ridge.hpp"
#include "regress/mpi.hpp"
#include "regress/table/table.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"

namespace all_reduce_test {

using namespace test;
using regress::Moments;
using regress::mpi::all_reduce;

struct World {
  int rank = 0;
  int size = 0;

  World() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }
};

TEST_CASE("ranks agree to the bit, and with a fit to all rows, even if one is empty") {
  const World world;
  const Problem problem = make_linear_problem(1, 2000, 4);
  const int empty = world.size > 1 ? GENERATE(0, 1) : -1;
  Moments own;
  for (Index batch = 0; batch < 8; ++batch) {
    const Index owner = batch % world.size == empty ? (empty + 1) % world.size : batch % world.size;
    if (owner == world.rank)
      own.add(problem.X.middleRows(250 * batch, 250), problem.y.segment(250 * batch, 250));
  }
  const Moments all = all_reduce(own, MPI_COMM_WORLD);
  CHECK(all.rows() == 2000);
  const Vec coef = regress::Ridge{}.fit(all).coef();
  CHECK(relative_error(coef, regress::Ridge{}.fit(problem.X, problem.y).coef()) < 1e-14);
  Vec first = coef;
  MPI_Bcast(first.data(), 4, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  CHECK(have_same_bits(coef, first));
}

TEST_CASE("no rows anywhere give empty moments") { CHECK(all_reduce({}, MPI_COMM_WORLD).rows() == 0); }

TEST_CASE("names reach the ranks that had none") {
  regress::Table table;
  table.set("weight", make_vector({1, 2}));
  Moments own;
  if (World().rank == 0) own.add(table, {3, 4});
  CHECK(all_reduce(own, MPI_COMM_WORLD).feature_names_in() == regress::Names{"weight"});
}

TEST_CASE("a mismatch throws on every rank") {
  const World world;
  regress::Table table;
  table.set(world.rank == 1 ? "height" : "weight", make_vector({1, 2}));
  Moments named;
  Moments shaped;
  named.add(table, {3, 4});
  shaped.add(Vec::Ones(world.rank == 1 ? 3 : 2), 1);
  if (world.size == 1) {
    CHECK(all_reduce(shaped, MPI_COMM_WORLD).n_features() == 2);
  } else {
    CHECK_ERROR(all_reduce(shaped, MPI_COMM_WORLD), regress::InvalidArgument, "2 columns but another has 3");
    CHECK_ERROR(all_reduce(named, MPI_COMM_WORLD), regress::InvalidArgument, "column names");
  }
}

}  // namespace all_reduce_test
