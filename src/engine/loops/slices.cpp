#include "engine/loops/slices.hpp"

#include <algorithm>

namespace stepwell::engine {
namespace {

bool writes_outputs(const Kernel& kernel) {
    return kernel.stores.front().source == Access::Source::output;
}

struct Slabs {
    std::size_t axis = 0;
    std::int64_t rounds = 1; ///< of that axis in each: a row's, where rows are run as one
    std::int64_t count = 0;
    std::int64_t first = 0; ///< the first one's place
    std::int64_t pitch = 0;

    explicit Slabs(const Kernel& kernel) {
        const Access& store = kernel.stores.front();
        axis = static_cast<std::size_t>(std::ranges::max_element(store.strides) - store.strides.begin());
        rounds = std::max<std::int64_t>(static_cast<std::int64_t>(kernel.gaps.pitch), 1);
        count = (static_cast<std::int64_t>(kernel.extents[axis]) + rounds - 1) / rounds;
        first = static_cast<std::int64_t>(store.first) + store.base;
        pitch = rounds * std::max<std::int64_t>(store.strides.at(axis), 1);
    }

    [[nodiscard]] std::int64_t before(std::int64_t place) const {
        return std::clamp<std::int64_t>((place - first + pitch - 1) / pitch, 0, count);
    }
};

/// The least and the greatest of `base` plus each counter times its stride.
std::pair<std::int64_t, std::int64_t> range_of(const Access& access, const Kernel& kernel) {
    std::pair range{access.base, access.base};
    for (std::size_t k = 0; k < kernel.extents.size(); ++k) {
        const std::int64_t way = access.strides.at(k) * static_cast<std::int64_t>(kernel.extents[k] - 1);
        (way < 0 ? range.first : range.second) += way;
    }
    return range;
}

std::int64_t farthest_from_slab(Access access, const Kernel& kernel) {
    const Slabs slabs(kernel);
    const auto [lowest, highest] = range_of(access, kernel);
    const auto clamped_by = // at the array's ends
        std::max<std::int64_t>({0, -lowest, highest + 1 - static_cast<std::int64_t>(access.size)});
    access.base += static_cast<std::int64_t>(access.first) - slabs.first;
    access.strides.at(slabs.axis) -= slabs.pitch / slabs.rounds;
    const auto [behind, ahead] = range_of(access, kernel);
    return std::max(-behind, ahead) + clamped_by + slabs.rounds;
}

} // namespace

std::optional<std::int64_t> reach_of(const LoopProgram& program) {
    constexpr std::size_t most_repeated = 4096;
    std::int64_t reach = 1;
    for (const Kernel& kernel : program.kernels) {
        const bool is_cut = writes_outputs(kernel);
        if (!is_cut && product_of(kernel.extents) > most_repeated)
            return std::nullopt;
        for (const Access& load : kernel.loads) {
            if (load.source != Access::Source::state)
                continue;
            if (!is_cut || load.table)
                return std::nullopt;
            reach = std::max(reach, farthest_from_slab(load, kernel));
        }
        for (const Access& store : kernel.stores)
            reach = is_cut ? std::max(reach, farthest_from_slab(store, kernel)) : reach;
    }
    return reach;
}

LoopProgram slice_of(const LoopProgram& program, std::int64_t from, std::int64_t to) {
    LoopProgram slice{.kernels = {}, .scratch = program.scratch, .reads = program.reads};
    for (const Kernel& whole : program.kernels) {
        if (!writes_outputs(whole)) {
            slice.kernels.push_back(whole);
            continue;
        }
        const Slabs slabs(whole);
        const std::int64_t skipped = slabs.before(from);
        const std::int64_t count = slabs.before(to) - skipped;
        if (count == 0)
            continue;
        Kernel& kernel = slice.kernels.emplace_back(whole);
        for (std::vector<Access>* accesses : {&kernel.loads, &kernel.stores})
            for (Access& access : *accesses)
                access.base += skipped * slabs.rounds * access.strides.at(slabs.axis);
        kernel.extents[slabs.axis] = static_cast<std::size_t>(count * slabs.rounds) - kernel.gaps.width;
        kernel.gaps.count = std::min(kernel.gaps.count, static_cast<std::size_t>(count - 1));
    }
    return slice;
}

} // namespace stepwell::engine
