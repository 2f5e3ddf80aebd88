#include "model/method/trials.hpp"

#include "model/method/update_kernel.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

using TrialState = std::vector<double>;

/// An update on a system, with the plainest of sums.
class Trial {
public:
    Trial(const Update& update, std::span<const double> parameters, TrialSystem system, bool with_velocity)
        : system_(std::move(system)), program_(update.program(with_velocity)), factors_(update),
          slots_(update.slots, TrialState(system_.size)) {
        factors_.set_parameters(parameters);
    }

    /// From first values of what is kept.
    TrialState after(int steps, double t, double h, TrialState y) {
        run(program_.start, t, h, y);
        for (int n = 0; n < steps; ++n)
            y = step(t + (n * h), h, y);
        return y;
    }

    TrialState step(double t, double h, const TrialState& y) {
        TrialState next = run(program_.step, t, h, y);
        program_.pass_on(slots_);
        return next;
    }

    /// The scalars of every kept value that a step changes. Valid until the next step.
    std::vector<double*> kept(bool second_order) {
        std::vector<double*> scalars;
        program_.each_kept(slots_, &UpdateProgram::Kept::now, second_order ? system_.positions : system_.size,
                           [&](double& scalar) { scalars.push_back(&scalar); });
        return scalars;
    }

    // As a system.
    [[nodiscard]] auto velocity(const TrialState& y) const { return std::span(y).subspan(system_.positions); }
    void rates(double t, const TrialState& y, TrialState& out) const { system_.rates(t, y, out); }
    void force(double t, const TrialState& y, TrialState& out) const { rates(t, y, out); }
    static void sum(std::span<double> out, double h, const detail::Terms<double>& row, const auto& term) {
        add(out, {}, h, row, term);
    }
    static void add(std::span<double> out, std::span<const double> base, double h,
                    const detail::Terms<double>& row, const auto& term) {
        for (std::size_t i = 0; i < out.size(); ++i) {
            double total = 0;
            for (std::size_t j = 0; j < row.count; ++j)
                total += row.weight[j] * term(row.index[j])[i];
            out[i] = (base.empty() ? 0 : base[i]) + (h * total);
        }
    }

private:
    TrialState run(std::span<const UpdateLine> lines, double t, double h, const TrialState& y) {
        factors_.move_to(t, h);
        detail::PlainPoint<TrialState> to{y};
        run_lines<double>(lines, *this, detail::Stride<double, double>{t, h, t + h, h}, factors_,
                          detail::PlainPoint<const TrialState&>{y}, to, slots_);
        return std::move(to.y);
    }

    TrialSystem system_;
    const UpdateProgram& program_;
    UpdateFactors<double> factors_;
    std::vector<TrialState> slots_;
};

/// Two coupled, hardening springs. The forces are a gradient, but for the drag.
std::array<double, 2> spring_forces(const TrialState& y, double drag) {
    const double p = y[0];
    const double q = y[1];
    return {-p - (p * p * p) - (p * q * q) - (drag * y[2] * (1 + (y[3] * y[3]))),
            (-2 * q) - (q * p * p) - (drag * (y[3] + (p * y[2])))};
}

TrialSystem free_springs() {
    return {4, 2, [](double /*t*/, const TrialState& y, TrialState& out) {
                const auto [a, b] = spring_forces(y, 0);
                out = {y[2], y[3], a, b};
            }};
}

/// The path that `driven_springs` are driven along. Rational, so it is the same on every platform.
TrialState driven_path(double t) {
    const double w = 1 / (1 + (t * t));
    return {w, t * w, -2 * t * w * w, (1 - (t * t)) * w * w};
}

TrialSystem driven_springs(double drag) {
    return {4, 2, [drag](double t, const TrialState& y, TrialState& out) {
                const double w = 1 / (1 + (t * t));
                const auto [a, b] = spring_forces(y, drag);
                const auto [path_a, path_b] = spring_forces(driven_path(t), drag);
                out = {y[2], y[3], a - path_a + (((6 * t * t) - 2) * w * w * w),
                       b - path_b + (2 * t * ((t * t) - 3) * w * w * w)};
            }};
}

double distance(const TrialState& a, const TrialState& b) {
    double squares = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        squares += (a[i] - b[i]) * (a[i] - b[i]);
    return std::sqrt(squares);
}

/// The slope over the last halving of the step that stays clear of rounding.
double observed_order(Trial trial) {
    constexpr double start = -0.6;
    constexpr double length = 2.5;
    double order = 0;
    double before = NAN;
    for (int steps = 4; steps <= 512; steps *= 2) {
        const double error = distance(trial.after(steps, start, length / steps, driven_path(start)),
                                      driven_path(start + length));
        if (error < 1e-13)
            break;
        order = std::log2(std::exchange(before, error) / error);
    }
    return std::isfinite(order) && order > 0 ? order : 0;
}

constexpr int map_steps = 3;
constexpr double map_step = 0.4;
const TrialState& map_start() {
    static const TrialState y{0.9, -0.6, 0.3, 0.8};
    return y;
}

/// Whether M^T J M = J, where M is the Jacobian of a few steps.
bool keeps_symplectic_form(Trial& trial) {
    constexpr double nudge = 1e-6;
    std::array<TrialState, 4> m;
    for (std::size_t j = 0; j < m.size(); ++j) {
        const auto moved = [&](double by) {
            TrialState y = map_start();
            y[j] += by;
            return trial.after(map_steps, 0, map_step, y);
        };
        m[j] = moved(nudge);
        std::ranges::transform(m[j], moved(-nudge), m[j].begin(),
                               [](double above, double below) { return (above - below) / (2 * nudge); });
    }
    double defect = 0;
    for (std::size_t i = 0; i < m.size(); ++i) {
        for (std::size_t j = i + 1; j < m.size(); ++j) {
            const double area =
                (m[i][0] * m[j][2]) + (m[i][1] * m[j][3]) - (m[i][2] * m[j][0]) - (m[i][3] * m[j][1]);
            defect += std::abs(area - (j == i + 2 ? 1 : 0));
        }
    }
    return defect < 2e-8;
}

} // namespace

UpdateTraits measure(const Update& update, std::span<const double> parameters) {
    Trial springs(update, parameters, free_springs(), false);
    const TrialState there = springs.after(map_steps, 0, map_step, map_start());
    const TrialState back = springs.after(map_steps, map_steps * map_step, -map_step, there);
    const double with_velocity = observed_order({update, parameters, driven_springs(0.3), true});
    return {.order = update.second_order ? observed_order({update, parameters, driven_springs(0), false})
                                         : with_velocity,
            .order_with_velocity = with_velocity,
            .symplectic = keeps_symplectic_form(springs),
            .reversible = distance(back, map_start()) < 1e-12};
}

int whole_order(double observed) {
    return static_cast<int>(std::floor(observed + 0.4));
}

bool can_shorten(const Update& update, std::span<const double> parameters) {
    const UpdateProgram& program = update.with_velocity;
    const auto is_from_the_end = [&](const UpdateProgram::Kept& value) {
        const auto line = std::ranges::find(program.step, value.next, &UpdateLine::to);
        return line->kind == UpdateLine::Kind::evaluate && line->factor == 0 && line->fraction == 1;
    };
    std::vector<double> others(parameters.begin(), parameters.end());
    for (double& value : others)
        value = (0.83 * value) + 0.07;
    Trial trial(update, others, free_springs(), true);
    return std::ranges::all_of(program.kept, is_from_the_end) &&
           distance(trial.after(1, 0.3, 1e-30, map_start()), map_start()) < 1e-12;
}

detail::Table table_of(const Update& update, const UpdateTraits& traits) {
    detail::Table table{.family = detail::Family::update, .order = whole_order(traits.order), .stages = 1};
    table.symplectic = traits.symplectic;
    if (table.order == 2 && traits.symplectic && update.plain.evaluations == 1) {
        const auto line = std::ranges::find(update.plain.step, UpdateLine::Kind::evaluate, &UpdateLine::kind);
        table.shadow = line->fraction == 0.5 ? -0.25 : 0.25; // leapfrog, or Verlet
    }
    return table;
}

TrialStep steps_of(const Update& update, std::span<const double> parameters, const TrialSystem& system,
                   double t, double h) {
    return [trial = Trial(update, parameters, system, true), t, h, first = true](TrialState& y) mutable {
        y = std::exchange(first, false) ? trial.after(1, t, h, y) : trial.step(t, h, y);
    };
}

std::vector<std::vector<double>> step_matrix(const Update& update, std::span<const double> parameters,
                                             const TrialSystem& system, double t, double h) {
    Trial trial(update, parameters, system, true);
    std::vector<TrialState> columns(system.size + trial.kept(update.second_order).size());
    for (std::size_t j = 0; j < columns.size(); ++j) {
        TrialState y(columns.size());
        y[j] = 1;
        std::size_t i = system.size;
        for (double* scalar : trial.kept(update.second_order))
            *scalar = y[i++];
        y.resize(system.size);
        columns[j] = trial.step(t, h, y);
        for (const double* scalar : trial.kept(update.second_order))
            columns[j].push_back(*scalar);
    }
    return columns;
}

} // namespace stepwell::model
