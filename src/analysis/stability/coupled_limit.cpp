#include "analysis/stability/step_map.hpp"

#include "analysis/rows.hpp"
#include "model/method/own_method.hpp"
#include "model/method/trials.hpp"

#include <stepwell/step.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace stepwell::analysis {

namespace {

using Values = std::vector<double>;

model::TrialSystem system_of(const CoupledBlock& block) {
    return {block.scalars.size(), block.positions, [&block](double /*t*/, const Values& y, Values& rates) {
                for (std::size_t i = 0; i < y.size(); ++i)
                    rates[i] =
                        std::inner_product(y.begin(), y.end(), &block.jacobian.entries[i * y.size()], 0.0);
            }};
}

/// M - I, where a step multiplies the state by M.
SquareMatrix change_in_one_step(const MethodInfo& method, const CoupledBlock& block, double h) {
    const model::TrialStep take_step = second_order_step(method, system_of(block), h);
    SquareMatrix change(block.scalars.size());
    for (std::size_t column = 0; column < change.size; ++column) {
        Values y(change.size);
        y[column] = 1;
        take_step(y);
        for (std::size_t row = 0; row < change.size; ++row)
            change(row, column) = y[row] - (row == column ? 1 : 0);
    }
    return change;
}

/// The same for update lines, whose kept values count as further scalars.
SquareMatrix change_in_one_step(const model::Update& update, std::span<const double> parameters,
                                const CoupledBlock& block, double h) {
    const std::vector<Values> columns = step_matrix(update, parameters, system_of(block), block.t, h);
    SquareMatrix change(columns.size());
    for (std::size_t column = 0; column < change.size; ++column) {
        for (std::size_t row = 0; row < change.size; ++row) {
            constexpr double explosive = 1e30; // stands for a failed step
            const double entry = columns[column][row];
            change(row, column) = (std::abs(entry) < explosive ? entry : explosive) - (row == column ? 1 : 0);
        }
    }
    return change;
}

/// The modes that a step makes grow by more than `tolerance` times their whole change, the slowest first.
std::vector<Eigenpair> growing_modes(const MethodInfo& method, std::span<const double> parameters,
                                     const CoupledBlock& block, double h, double tolerance, Vectors vectors) {
    const auto growth = [](const Eigenpair& pair) { return pair.value.real() + (std::norm(pair.value) / 2); };
    const double reach = h * block.fastest;
    const double noise = (negligible_rate * reach) + (1e-7 * std::sqrt(reach)); // about a repeated zero
    const model::Update* update = model::update_of(method);
    std::vector<Eigenpair> pairs =
        eigenpairs(update != nullptr ? change_in_one_step(*update, parameters, block, h)
                                     : change_in_one_step(method, block, h),
                   vectors);
    std::erase_if(pairs, [&](const Eigenpair& pair) {
        const double size = std::abs(pair.value);
        return size <= noise ||
               growth(pair) <= (tolerance * size) + (1e-15 * static_cast<double>(block.scalars.size()));
    });
    std::ranges::sort(pairs, {}, growth);
    return pairs;
}

} // namespace

model::TrialStep second_order_step(const MethodInfo& wanted, const model::TrialSystem& system, double h) {
    return [&wanted, system, h, all = Values(system.size)](Values& y) mutable {
        const auto p = static_cast<std::ptrdiff_t>(system.positions);
        const auto join = [&](const Values& x, const Values& v, const Values& w) {
            std::ranges::copy(w, std::ranges::copy(v, std::ranges::copy(x, y.begin()).out).out);
        };
        const auto rates = [&](double t, const Values& x, const Values& v, const Values& w) {
            join(x, v, w);
            system.rates(t, y, all);
            return std::pair{Values(all.begin() + p, all.begin() + (2 * p)),
                             Values(all.begin() + (2 * p), all.end())};
        };
        Values x(y.begin(), y.begin() + p);
        Values v(y.begin() + p, y.begin() + (2 * p));
        Values w(y.begin() + (2 * p), y.end());
        for_each_method([&]<class Method>(Method method, const MethodInfo& info) {
            if constexpr (Method::second_order_only && Method::velocity_table.accepts_velocity) {
                if (info.name == wanted.name)
                    step(method, rates, x, v, w, {0, h});
            }
        });
        join(x, v, w);
    };
}

StepLimit coupled_limit(const MethodInfo& method, std::span<const double> parameters,
                        const CoupledBlock& block, double ceiling) {
    constexpr double tight = 1e-8;
    const auto unstable_by = [&](double h, double tolerance) {
        return growing_modes(method, parameters, block, h, tolerance, Vectors::no).size() > block.growing;
    };
    const auto unstable = [&](double h) { return unstable_by(h, tight); };
    if (block.modes.empty() || ceiling == 0 || (std::isfinite(ceiling) && !unstable(ceiling)))
        return {.step = unbounded};
    double stable = 0;
    double h = 1e-6 / block.fastest;
    while (!unstable(h)) {
        if (h * block.fastest > 1e4)
            return {.step = unbounded};
        stable = h;
        h *= h * block.fastest < 0.05 ? 4 : 1.15;
    }
    const double limit = stable == 0 ? h : bisect_limit(stable, h, unstable);
    const std::vector<Eigenpair> culprits =
        growing_modes(method, parameters, block, 1.001 * limit, tight, Vectors::yes);
    const std::size_t part = culprits.empty() ? SIZE_MAX : culprits.front().largest_part();
    const std::size_t scalar = part < block.scalars.size() ? block.scalars[part] : block.modes.front().scalar;
    // Growth that follows a power of the step was there all along: only the tolerance put a limit to it.
    const bool undamped = std::ranges::any_of(block.modes, [](const Mode& m) { return m.rate.real() == 0; });
    const bool never = stable == 0 || (undamped && !unstable_by(1.5 * limit, 100 * tight));
    return {never ? 0 : limit, scalar};
}

} // namespace stepwell::analysis
