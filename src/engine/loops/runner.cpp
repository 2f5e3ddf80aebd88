#include "engine/loops/runner.hpp"

#include "engine/interpreter/block.hpp"
#include "engine/interpreter/simd.hpp"
#include "engine/loops/plan.hpp"
#include "engine/native/assemble.hpp"
#include "engine/native/kernel.hpp"
#include "platform/threads.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::engine {
namespace {

using Counters = std::array<std::int64_t, model::most_axes + 1>;

/// Where each `Access::Source` up to the carry is.
template <class T>
using Arrays = std::array<T*, 9>;

/// Moves the counters [first, end) on by one. False once they are all back at 0.
bool count_on(Counters& counters, std::span<const std::size_t> extents, std::size_t first, std::size_t end) {
    for (std::size_t k = end; k-- > first;) {
        if (++counters[k] < static_cast<std::int64_t>(extents[k]))
            return true;
        counters[k] = 0;
    }
    return false;
}

std::int64_t place_at(const Access& access, const Counters& counters, std::size_t axes) {
    std::int64_t place = access.base;
    for (std::size_t k = 0; k < axes; ++k)
        place += access.strides[k] * counters[k];
    return place;
}

/// A kernel's rounds of lanes, and how they are shared among threads.
struct Division {
    std::size_t groups = 0; ///< of lanes, along the lanes' axis
    std::size_t rounds = 0; ///< likewise
    std::size_t all = 0;    ///< rounds, with the outer axes
    std::size_t shares = 1;

    Division(const Kernel& kernel, std::size_t scalar_size) {
        constexpr std::size_t cache = 24'576;     // bytes of rows that stay in the first level
        constexpr double worth_sharing = 400'000; // operations: some 50 us
        static const std::size_t cores = platform::cores();
        const std::span extents(kernel.extents);
        const std::size_t outer = product_of(extents.first(kernel.lane_axis));
        // Machine code needs no rows for its own values, nor for those that it reads where they lie.
        static const bool native = native::obstacle(chosen_instruction_set()).empty();
        const auto in_order = [&](const Access& load) {
            const std::int64_t step = load.strides[kernel.lane_axis];
            return step == 0 || (step == 1 && !load.table && load.source < Access::Source::data);
        };
        const bool streams = native && !kernel.folds() && kernel.body->registers <= 64 &&
                             std::ranges::all_of(kernel.loads, in_order);
        const std::size_t fit =
            streams
                ? 256
                : std::clamp<std::size_t>(cache / (scalar_size * lane_group * kernel.body->registers), 2, 16);
        groups = (extents[kernel.lane_axis] + lane_group - 1) / lane_group;
        rounds = (groups + fit - 1) / fit;
        const double work = static_cast<double>(product_of(extents)) *
                            static_cast<double>(kernel.body->body.size() + kernel.loads.size());
        if (cores > 1 && work >= worth_sharing) {
            rounds = outer > 1 ? rounds : std::min(groups, (rounds + cores - 1) / cores * cores);
            shares = std::min(outer * rounds, 8 * cores);
        }
        all = outer * rounds;
    }
};

/// One thread's work on a kernel.
template <std::floating_point T>
class Share {
public:
    Share(const Kernel& kernel, const Division& division, const Arrays<T>& arrays)
        : kernel_(kernel), body_(*kernel.body), division_(division), arrays_(arrays),
          width_(lane_group * ((division.groups + division.rounds - 1) / division.rounds)), room_(room()) {
        if (room_.registers.size() < body_.registers * width_)
            room_.registers = LaneRows<T>(body_.registers, width_);
        room_.rows.resize(body_.registers);
        for (Register i = 0; i < body_.registers; ++i)
            room_.rows[i] = own_row(i);
        for (const Program::Constant& constant : body_.constants)
            fill(own_row(constant.to), width_, static_cast<T>(constant.value));
        room_.by_round.clear();
        room_.by_term.clear();
        room_.accumulators.clear();
        for (const Program::Input input : body_.state)
            sort_in(input);
        streams_ = !room_.by_term.empty() && kernel.extents.back() >= fewest_streamed &&
                   std::ranges::all_of(room_.by_term, std::bind_front(&Share::is_uniform, this));
        lazy_ = &body_.routines.find({sizeof(T)});
    }

    void run(std::size_t first, std::size_t end) {
        const std::size_t axis = kernel_.lane_axis;
        for (std::size_t k = axis, outer = first / division_.rounds; k-- > 0; outer /= kernel_.extents[k])
            counters_[k] = static_cast<std::int64_t>(outer % kernel_.extents[k]);
        for (std::size_t i = first, round = first % division_.rounds; i < end; ++i) {
            const std::size_t from = lane_group * (round * division_.groups / division_.rounds);
            const std::size_t to =
                std::min(lane_group * (++round * division_.groups / division_.rounds), kernel_.extents[axis]);
            // Only whole groups are written where they belong, which in a long round is worth one more.
            const std::size_t cut = to - from > 16 * lane_group ? to - (to % lane_group) : to;
            run_round(from, cut);
            if (cut != to)
                run_round(cut, to);
            if (round == division_.rounds) {
                round = 0;
                count_on(counters_, kernel_.extents, 0, axis);
            }
        }
    }

private:
    static constexpr std::size_t fewest_streamed = 8;

    struct Room {
        LaneRows<T> registers;
        std::vector<T*> rows; ///< where each register is now
        std::vector<Program::Input> by_round;
        std::vector<Program::Input> by_term;
        std::vector<Register> accumulators;
        std::vector<T> terms;
        std::vector<const void*> group; ///< the rows, from one group of lanes on
    };
    static Room& room() {
        thread_local Room own;
        return own;
    }

    T* own_row(Register i) { return room_.registers.data() + (i * width_); }

    static void fill(T* row, std::size_t padded, T value) {
        for (std::size_t group = 0; group < padded; group += lane_group)
            for (std::size_t i = 0; i < lane_group; ++i)
                row[group + i] = value;
    }

    /// Whether it is alike in all lanes.
    [[nodiscard]] bool is_uniform(Program::Input input) const {
        return input.index < kernel_.loads.size() &&
               kernel_.loads[input.index].strides[kernel_.lane_axis] == 0;
    }

    /// By how often it must be loaded.
    void sort_in(Program::Input input) {
        if (input.index >= kernel_.loads.size()) {
            room_.accumulators.push_back(input.to);
            room_.rows[body_.outputs[input.index - kernel_.loads.size()]] = own_row(input.to);
            return;
        }
        const auto& strides = kernel_.loads[input.index].strides;
        std::size_t axes = kernel_.extents.size();
        while (axes > 0 && strides[axes - 1] == 0)
            --axes;
        lanes_ = padded_ = width_;
        if (axes == 0)
            load(input);
        else
            (axes > kernel_.lane_axis + 1 ? room_.by_term : room_.by_round).push_back(input);
    }

    void run_round(std::size_t from, std::size_t to) {
        lanes_ = to - from;
        padded_ = (lanes_ + lane_group - 1) / lane_group * lane_group;
        counters_[kernel_.lane_axis] = static_cast<std::int64_t>(from);
        static const BlockKernels<T>& kernels = kernels_of<T>(chosen_instruction_set());
        for (const Program::Input input : room_.by_round)
            load(input);
        for (const Register accumulator : room_.accumulators)
            fill(own_row(accumulator), padded_, kernel_.least ? INFINITY : 0);
        for (std::size_t i = 0; i < kernel_.stores.size() && !kernel_.folds(); ++i)
            aim(i);
        const native::Routine* const routine = lazy_->get([&] {
            std::vector<Register> uniform;
            for (const Program::Input input : body_.state)
                if (is_uniform(input))
                    uniform.push_back(input.to);
            return native::assemble_kernel(
                body_, sizeof(T), std::span(room_.by_term).first(streams_ ? room_.by_term.size() : 0),
                uniform);
        });
        const bool streamed = routine != nullptr && streams_;
        do {
            if (streamed) {
                stream_terms(*routine);
                continue;
            }
            for (const Program::Input input : room_.by_term)
                load(input);
            if (routine != nullptr)
                routine->run(reinterpret_cast<const void* const*>(room_.rows.data()), padded_);
            else
                kernels.interpret(body_.body.data(), body_.body.size(), room_.rows.data(), padded_);
        } while (count_on(counters_, kernel_.extents, kernel_.lane_axis + 1,
                          kernel_.extents.size() - (streamed ? 1 : 0)));
        for (std::size_t i = 0; i < kernel_.stores.size(); ++i)
            store(kernel_.stores[i], room_.rows[body_.outputs[i]]);
    }

    /// Has the body write an output where it belongs, if it can.
    void aim(std::size_t output) {
        const Register home = body_.outputs[output];
        const Access& access = kernel_.stores[output];
        if (home >= first_computed_) {
            room_.rows[home] = access.strides[kernel_.lane_axis] == 1 && lanes_ == padded_
                                   ? destination(access)
                                   : own_row(home);
        }
    }

    /// Folds the last axis, a stretch at a time.
    void stream_terms(const native::Routine& routine) {
        constexpr std::size_t stretch = 512;
        const std::size_t last = kernel_.extents.size() - 1;
        const std::size_t streams = room_.by_term.size();
        room_.terms.resize(stretch * streams);
        room_.group.resize(body_.registers + 1);
        room_.group.back() = room_.terms.data();
        for (std::size_t first = 0; first < kernel_.extents[last]; first += stretch) {
            const std::size_t count = std::min(stretch, kernel_.extents[last] - first);
            for (std::size_t k = 0; k < streams; ++k) {
                const Access& access = kernel_.loads[room_.by_term[k].index];
                const std::int64_t step = access.strides[last];
                const std::int64_t place =
                    place_at(access, counters_, last) + (step * static_cast<std::int64_t>(first));
                for (std::size_t i = 0; i < count; ++i)
                    room_.terms[(i * streams) + k] =
                        entry(access, place + (step * static_cast<std::int64_t>(i)));
            }
            for (std::size_t lane = 0; lane < padded_; lane += lane_group) {
                for (Register i = 0; i < body_.registers; ++i)
                    room_.group[i] = room_.rows[i] + lane;
                routine.run(room_.group.data(), count * streams);
            }
        }
    }

    [[nodiscard]] T entry(const Access& access, std::int64_t place) const {
        if (access.source == Access::Source::index)
            return static_cast<T>(place);
        const std::size_t i =
            access.table ? (*access.table)[place]
                         : std::clamp<std::int64_t>(place, 0, static_cast<std::int64_t>(access.size) - 1);
        return access.data ? static_cast<T>((*access.data)[i])
                           : arrays_[static_cast<std::size_t>(access.source)][access.first + i];
    }

    void load(Program::Input input) {
        const Access& access = kernel_.loads[input.index];
        const std::int64_t place = place_at(access, counters_, kernel_.extents.size());
        const std::int64_t step = access.strides[kernel_.lane_axis];
        T* const row = room_.rows[input.to] = own_row(input.to);
        if (access.source == Access::Source::data)
            return gather(access, access.data->data(), place, row);
        if (access.source == Access::Source::index) {
            if (step == 0)
                return fill(row, padded_, static_cast<T>(place));
            for (int i = 0; i < static_cast<int>(padded_); ++i)
                row[i] = static_cast<T>(static_cast<double>(place) + (static_cast<double>(step) * i));
            return;
        }
        T* const array = arrays_[static_cast<std::size_t>(access.source)] + access.first;
        if (step == 1 && !access.table && place >= 0 &&
            static_cast<std::uint64_t>(place) + padded_ <= access.size)
            room_.rows[input.to] = array + place; // no instruction writes to an input's register
        else
            gather(access, array, place, row);
    }

    template <std::floating_point Stored>
    void gather(const Access& access, const Stored* array, std::int64_t place, T* row) const {
        const std::int64_t step = access.strides[kernel_.lane_axis];
        const auto lanes = static_cast<std::int64_t>(lanes_);
        const auto last = static_cast<std::int64_t>(access.size) - 1;
        const auto each = [&](auto entry) {
            if (step == 0)
                return fill(row, padded_, static_cast<T>(array[entry(place)]));
            for (std::int64_t i = 0; i < lanes; ++i)
                row[i] = static_cast<T>(array[entry(place + (i * step))]);
        };
        const std::int64_t end = place + ((lanes - 1) * step);
        if (access.table)
            each([table = access.table->data()](std::int64_t at) { return table[at]; });
        else if (step == 1)
            copy_clamped(array, last, place, row);
        else if (std::min(place, end) >= 0 && std::max(place, end) <= last)
            each([](std::int64_t at) { return at; });
        else
            each([last](std::int64_t at) { return std::clamp<std::int64_t>(at, 0, last); });
    }

    template <std::floating_point Stored>
    void copy_clamped(const Stored* array, std::int64_t last, std::int64_t place, T* row) const {
        const auto lanes = static_cast<std::int64_t>(lanes_);
        const std::int64_t from = std::clamp<std::int64_t>(-place, 0, lanes);
        const std::int64_t to = std::clamp(last + 1 - place, from, lanes);
        std::fill(row, row + from, static_cast<T>(array[0]));
        for (std::int64_t i = from; i < to; ++i)
            row[i] = static_cast<T>(array[place + i]);
        std::fill(row + to, row + lanes, static_cast<T>(array[last]));
    }

    [[nodiscard]] T* destination(const Access& access) const {
        return arrays_[static_cast<std::size_t>(access.source)] + access.first +
               place_at(access, counters_, kernel_.lane_axis + 1);
    }

    void store(const Access& access, const T* row) const {
        T* const to = destination(access);
        const auto step = static_cast<std::size_t>(access.strides[kernel_.lane_axis]);
        if (step == 1 && row != to)
            std::copy_n(row, lanes_, to);
        for (std::size_t i = 0; i < lanes_ && step != 1; ++i)
            to[i * step] = row[i];
    }

    const Kernel& kernel_;
    const Program& body_;
    const Division& division_;
    const Arrays<T>& arrays_;
    std::size_t width_; ///< of a row
    Room& room_;
    Counters counters_{};
    /// Inputs and constants come first.
    std::size_t first_computed_ = 1 + body_.state.size() + body_.constants.size();
    native::LazyRoutine* lazy_ = nullptr;
    bool streams_ = false;   ///< machine code takes the whole of the last axis in one call
    std::size_t lanes_ = 0;  ///< of this round
    std::size_t padded_ = 0; ///< with those that fill its last group
};

template <std::floating_point T>
void each_gap(const Kernel& kernel, const Arrays<T>& arrays, const auto& visit) {
    const Gaps& gaps = kernel.gaps;
    T* const scratch = arrays[static_cast<std::size_t>(Access::Source::scratch)];
    std::size_t saved = gaps.saved;
    for (const Access& store : kernel.stores) {
        for (std::size_t n = 0; n < gaps.count; ++n) {
            T* const next_row = arrays[static_cast<std::size_t>(store.source)] + store.first + store.base +
                                ((n + 1) * gaps.pitch);
            for (T* entry = next_row - gaps.width; entry != next_row; ++entry)
                visit(*entry, scratch[saved++]);
        }
    }
}

/// A run of terms for one entry is added in double, as a float would lose the later ones.
template <std::floating_point T>
void collect(const Collection& collection, T* scratch) {
    const Access& to = collection.to;
    T* const entries = scratch + to.first;
    std::fill_n(entries, to.size, collection.least ? INFINITY : 0);
    const std::size_t last = collection.extents.size() - 1;
    const T* term = scratch + collection.from;
    std::int64_t current = 0;
    double so_far = entries[0];
    Counters counters{};
    do {
        std::int64_t place = place_at(to, counters, last);
        for (std::size_t i = 0; i < collection.extents[last]; ++i, ++term, place += to.strides[last]) {
            if (const std::int64_t entry = to.table ? (*to.table)[place] : place; entry != current) {
                entries[std::exchange(current, entry)] = static_cast<T>(so_far);
                so_far = entries[entry];
            }
            if (!collection.least)
                so_far += *term;
            else if (!(so_far < *term) && !std::isnan(so_far))
                so_far = *term;
        }
    } while (count_on(counters, collection.extents, 0, last));
    entries[current] = static_cast<T>(so_far);
}

} // namespace

template <std::floating_point T>
bool LoopRunner<T>::reads(const LoopProgram& program, Input input) {
    return program.reads[input];
}

template <std::floating_point T>
void LoopRunner<T>::evaluate(const LoopProgram& program, double t, const T* state, T* outputs, T* carries) {
    scratch_.resize(std::max(scratch_.size(), program.scratch));
    T time = static_cast<T>(t);
    const Arrays<T> arrays{inputs_[parameters].data(),
                           inputs_[held].data(),
                           inputs_[modes].data(),
                           inputs_[touching].data(),
                           &time,
                           const_cast<T*>(state),
                           scratch_.data(),
                           outputs,
                           carries};
    for (const Kernel& kernel : program.kernels) {
        const Division division(kernel, sizeof(T));
        const auto work = [&](std::size_t share) {
            Share<T>(kernel, division, arrays)
                .run(share * division.all / division.shares, (share + 1) * division.all / division.shares);
        };
        each_gap(kernel, arrays, [](T entry, T& saved) { saved = entry; });
        division.shares == 1 ? work(0) : platform::share_out(division.shares, work);
        each_gap(kernel, arrays, [](T& entry, T saved) { entry = saved; });
        for (const Collection& collection : kernel.collections)
            collect(collection, scratch_.data());
    }
}

template class LoopRunner<float>;
template class LoopRunner<double>;

} // namespace stepwell::engine
