// A program with loops, as a list of kernels: nests of loops around straight-line bytecode.
#pragma once

#include "engine/interpreter/bytecode.hpp"
#include "model/graph/loops.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

namespace stepwell::engine {

/// A place for each round of a kernel's loops: `base` plus each counter times its stride, then looked up in
/// `table` if there is one, and then kept within the array, which has `size` entries from `first` on.
struct Access {
    /// The value of an `index` is the place itself.
    enum class Source : std::uint8_t {
        parameter,
        held,
        mode,
        touching,
        time,
        state,
        scratch,
        output,
        carry, ///< of an output: see `Additions`
        data,
        index
    };

    Source source = Source::scratch;
    std::size_t first = 0;
    std::size_t size = 1;
    std::int64_t base = 0;
    std::array<std::int64_t, model::most_axes + 1> strides{};
    std::shared_ptr<const std::vector<std::uint32_t>> table{};
    std::shared_ptr<const std::vector<double>> data{};
};

/// Folds a kernel's results into an array, in order: a sum over a list, or of the lanes' partial sums.
struct Collection {
    std::vector<std::size_t> extents; ///< at least one
    std::size_t from = 0;             ///< in the scratch, where the terms follow each other
    Access to;
    bool least = false;
};

/// Where a grid's rows are run as one, the entries of each output that lie between them. They are put back
/// afterwards.
struct Gaps {
    std::size_t count = 0;
    std::size_t width = 0;
    std::size_t pitch = 0; ///< from one row to the next
    std::size_t saved = 0; ///< in the scratch
};

inline std::size_t product_of(std::span<const std::size_t> extents) {
    return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies());
}

/// The lanes hold neighbours on one axis. Each folds the later axes in order, so the bits depend neither on
/// the number of lanes nor on that of the threads.
struct Kernel {
    std::vector<std::size_t> extents;
    std::size_t lane_axis = 0;
    std::vector<Access> loads;  ///< the body's `Op::state`; after them come the accumulators, if it folds
    std::vector<Access> stores; ///< of the body's outputs
    std::shared_ptr<const Program> body;
    bool least = false;                  ///< the accumulators start at infinity, not at 0
    std::vector<Collection> collections; ///< made afterwards
    Gaps gaps{};

    [[nodiscard]] bool folds() const { return lane_axis + 1 < extents.size(); }
};

struct LoopProgram {
    std::vector<Kernel> kernels;
    std::size_t scratch = 0;
    std::array<bool, 5> reads{}; ///< the first sources
};

/// If there are any, a value isn't written to its output, but added to it times each factor in turn.
struct Additions {
    std::size_t first_factor = 0; ///< among the parameters
    std::size_t count = 0;
    bool carries = false; ///< the sums are compensated, as in engine/run/sums.hpp
};

/// The program that computes the batches one after the other. It adds nodes to the graph. Throws InputError
/// if its tables would be too large.
std::shared_ptr<const Program> compile_loops(model::Graph& graph, std::span<const model::Batch> batches,
                                             const Additions& additions = {});

} // namespace stepwell::engine
