// The processes that share a sweep. Rank 0 hands out chunks, runs some itself, and writes every result.
#pragma once

#include "analysis/sweep/sweep.hpp"

#include <cstdint>
#include <memory>

namespace stepwell::cli {

/// MPI is started only under a launcher such as mpirun; otherwise this is one process, rank 0.
class Cluster {
public:
    /// Throws `model::InputError` if several processes were launched that can't reach each other.
    Cluster();
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;
    /// Lets the other ranks go, however this one leaves.
    ~Cluster();

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int ranks() const { return ranks_; }
    /// This rank's part of `cores`, where ranks on one machine may all use every core.
    [[nodiscard]] unsigned share_of(unsigned cores) const;

    /// On rank 0: `local` and the workers of every other rank, as one. They must go before this does. Throws
    /// `model::InputError` unless every rank gives the same `identity`.
    std::unique_ptr<analysis::ChunkWorkers> lead(std::unique_ptr<analysis::ChunkWorkers> local,
                                                 std::uint64_t identity);
    /// On the others: runs what rank 0 sends until it has no more.
    void serve(analysis::ChunkWorkers& local, std::uint64_t identity);

private:
    int rank_ = 0;
    int ranks_ = 1;
    int neighbours_ = 1; ///< ranks on this machine, with this one
    [[maybe_unused]] bool started_ = false;
    [[maybe_unused]] bool introduced_ = false;
};

} // namespace stepwell::cli
