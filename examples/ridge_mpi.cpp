// One ridge regression on rows that are spread over many processes: `mpirun -n 4 ridge_mpi`.

#include <iostream>
#include <regress/csv.hpp>
#include <regress/linear/ridge.hpp>
#include <regress/mpi.hpp>

int main(int argc, char** argv) {
  // Fits use OpenMP threads, and only the main thread calls MPI.
  int thread_level = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
  if (thread_level < MPI_THREAD_FUNNELED) {
    std::cerr << "the MPI library does not support MPI_THREAD_FUNNELED\n";
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // Each rank would read a file of its own. Here they share out the rows of one.
  const regress::Table cars = regress::read_csv(REGRESS_EXAMPLE_DATA);
  regress::Indices rows;
  for (regress::Index row = rank; row < cars.rows(); row += ranks) rows.push_back(row);
  const regress::Table share = cars.take(rows);

  regress::Moments own;
  own.add(share.select({"weight", "year"}), share.vector("mpg"));

  // Only the moments travel. Every rank then holds the same model.
  const regress::Moments all = regress::mpi::all_reduce(own, MPI_COMM_WORLD);
  const auto model = regress::Ridge{}.fit(all);
  if (rank == 0)
    std::cout << all.rows() << " rows on " << ranks << " ranks: " << model.coef().transpose() << '\n';
  MPI_Finalize();
}
