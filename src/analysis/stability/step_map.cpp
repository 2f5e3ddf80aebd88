#include "analysis/stability/step_map.hpp"

#include "analysis/rows.hpp"
#include "model/load/load.hpp"
#include "model/method/own_method.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>

namespace stepwell::analysis {

namespace {

/// More than any method has stages, so an explicit method's series is whole.
constexpr std::size_t series_terms = 24;
/// No explicit method is stable this far out, in multiples of 1 / |rate|.
constexpr double farthest_reach = 64;

using Series = std::vector<double>;

std::shared_ptr<const engine::CompiledModel> test_system(const std::string& text) {
    return engine::compile(model::load_text("[parameters]\na = 1\nb = 0\n" + text, "test system"));
}

/// The state after one step of length 1, with the parameters a and b.
std::vector<double> unit_step(const std::shared_ptr<const engine::CompiledModel>& system,
                              const MethodInfo& method, double a, double b) {
    const std::array<engine::Override, 2> values{{{0, a}, {1, b}}};
    engine::Simulation run(system, fixed_settings({.duration = 1}, &method, 1), values);
    run.step();
    std::vector<double> state = run.state();
    if (run.status() != engine::RunStatus::ok)
        std::ranges::fill(state, unknown);
    return state;
}

// Multiplying a power series by its variable shifts the coefficients. So a step of a chain in which each
// variable drives the next leaves in the kth variable the kth coefficient of the method's one-step map.

/// R(z)
Series first_order_series(const MethodInfo& method) {
    static const auto chain = [] {
        std::string text = "[state.y0]\nstart = 1\nrate = 0\n";
        for (std::size_t k = 1; k < series_terms; ++k)
            text += fmt::format("[state.y{}]\nstart = 0\nrate = 'y{}'\n", k, k - 1);
        return test_system(text);
    }();
    return unit_step(chain, method, 1, 0);
}

/// The position and velocity after a step of x'' = -u x from (x, v), as series in u.
std::array<Series, 2> oscillator_series(const MethodInfo& method, double x, double v) {
    static const auto chain = [] {
        std::string text = "[state.x0]\nstart = 'a'\nvelocity = 'b'\nacceleration = 0\n";
        for (std::size_t k = 1; k < series_terms; ++k)
            text += fmt::format("[state.x{}]\nstart = 0\nacceleration = '-x{}'\n", k, k - 1);
        return test_system(text);
    }();
    const std::vector<double> state = unit_step(chain, method, x, v);
    return {Series(state.begin(), state.begin() + series_terms),
            Series(state.begin() + series_terms, state.end())};
}

/// |R(z)|, for a method whose R isn't a polynomial.
double amplification(const MethodInfo& method, std::complex<double> z) {
    static const auto spiral = test_system("[state.x]\nstart = 1\nrate = 'a*x - b*y'\n"
                                           "[state.y]\nstart = 0\nrate = 'b*x + a*y'\n");
    const std::vector<double> state = unit_step(spiral, method, z.real(), z.imag());
    return std::hypot(state[0], state[1]);
}

double value_at(const Series& series, double x) {
    double sum = 0;
    for (std::size_t k = series.size(); k-- > 0;)
        sum = (sum * x) + series[k];
    return sum;
}

/// A series made of sums, in which a coefficient that cancels to rounding counts as zero.
class CancellingSeries {
public:
    void add(std::size_t power, double term) {
        sums_[power] += term;
        sizes_[power] += std::abs(term);
    }

    [[nodiscard]] Series result() const {
        Series series(sums_.size());
        for (std::size_t k = 0; k < series.size(); ++k)
            series[k] = std::abs(sums_[k]) > 1e-11 * sizes_[k] ? sums_[k] : 0;
        while (!series.empty() && series.back() == 0)
            series.pop_back();
        return series;
    }

private:
    Series sums_ = Series(2 * series_terms);
    Series sizes_ = Series(2 * series_terms);
};

/// |R(s d)|^2 - 1 in powers of s, for a direction d. Up to the method's order it is exp(2 s Re d) - 1.
Series growth_series(const Series& r, int order, std::complex<double> direction) {
    std::vector<std::complex<double>> terms;
    std::complex<double> power = 1;
    for (const double coefficient : r) {
        terms.push_back(coefficient * power);
        power *= direction;
    }
    while (terms.back() == 0.0)
        terms.pop_back();
    const auto exact_terms = static_cast<std::size_t>(order);
    CancellingSeries growth;
    double exact = 1;
    for (std::size_t k = 1; k <= exact_terms; ++k) {
        exact *= 2 * direction.real() / static_cast<double>(k);
        growth.add(k, exact);
    }
    for (std::size_t i = 0; i < terms.size(); ++i)
        for (std::size_t j = i > exact_terms ? 0 : exact_terms + 1 - i; j < terms.size(); ++j)
            growth.add(i + j, (terms[i] * std::conj(terms[j])).real());
    return growth.result();
}

/// Rounding hides a growth of h^6, but the first term of its series doesn't.
bool grows_from_the_start(const Series& growth) {
    const auto leading = std::ranges::find_if(growth, [](double term) { return term != 0; });
    return leading != growth.end() && *leading > 0;
}

/// The least s up to `end` at which `unstable` holds, looking every `spacing`, and closer near zero.
double first_unstable(double end, double spacing, std::predicate<double> auto unstable) {
    for (double stable = 0, s = 1e-12; stable < end; stable = s, s += std::min(s, spacing))
        if (unstable(s))
            return stable == 0 ? 0 : bisect_limit(stable, s, unstable);
    return unbounded;
}

/// Whether a step is a polynomial in step times rate that the chains above can show.
bool has_series(const MethodInfo& method) {
    const model::Update* update = model::update_of(method);
    return update == nullptr ||
           (update->shortens && !update->keeps && !update->reads_parameters && !update->has_units &&
            !update->reads_time && update->with_velocity.evaluations < series_terms - 1);
}

} // namespace

StepMap::StepMap(const MethodInfo& method, std::vector<double> parameters)
    : method_(&method), parameters_(std::move(parameters)) {
    if (!has_series(method))
        return;
    if (method.second_order_only) {
        undamped_reach_ = oscillator_reach();
        return;
    }
    series_ = first_order_series(method);
    const Mode undamped{.rate = {0, 1}};
    undamped_reach_ = method.implicit ? implicit_reach(undamped) : explicit_reach(undamped, unbounded);
}

double StepMap::explicit_reach(const Mode& mode, double ceiling) const {
    const double speed = std::abs(mode.rate);
    const Series growth = growth_series(series_, method_->order, mode.rate / speed);
    if (mode.hidden_by == 0 && grows_from_the_start(growth))
        return 0;
    return first_unstable(std::min(ceiling, farthest_reach), 0.02, [&](double s) {
        return value_at(growth, s) > (mode.hidden_by == 0 ? 0 : std::expm1(2 * s * mode.hidden_by / speed));
    });
}

double StepMap::implicit_reach(const Mode& mode) {
    // Rounded towards the imaginary axis, where stability is hardest.
    constexpr double sector = std::numbers::pi / 32;
    const double sectors = std::floor(std::atan2(-mode.rate.real(), mode.rate.imag()) / sector);
    const auto [known, is_new] = implicit_reaches_.try_emplace(std::lround(sectors), unbounded);
    if (is_new) {
        const std::complex<double> direction(-std::sin(sectors * sector), std::cos(sectors * sector));
        const auto unstable = [&](double s) { return amplification(*method_, s * direction) > 1 + 1e-7; };
        for (double s = 0.01; s < 1e5 && std::isinf(known->second); s *= 1.5)
            known->second = unstable(s) ? bisect_limit(s / 1.5, s, unstable) : unbounded;
    }
    return known->second;
}

/// A 2 x 2 map is stable while det <= 1 and |trace| <= 1 + det (Schur and Cohn).
double StepMap::oscillator_reach() const {
    const auto [xx, vx] = oscillator_series(*method_, 1, 0);
    const auto [xv, vv] = oscillator_series(*method_, 0, 1);
    CancellingSeries det_less_one;
    Series trace(series_terms);
    for (std::size_t i = 0; i < series_terms; ++i) {
        trace[i] = xx[i] + vv[i];
        for (std::size_t j = 0; j < series_terms; ++j) {
            if (2 * (i + j) > static_cast<std::size_t>(method_->order)) { // below that it is the true 1
                det_less_one.add(i + j, xx[i] * vv[j]);
                det_less_one.add(i + j, -xv[i] * vx[j]);
            }
        }
    }
    const Series growth = method_->symplectic ? Series{} : det_less_one.result();
    if (grows_from_the_start(growth))
        return 0;
    // Closely spaced, as a splitting has narrow unstable bands near multiples of pi.
    return first_unstable(farthest_reach, 1e-4, [&](double s) {
        const double excess = value_at(growth, s * s);
        return excess > 0 || std::abs(value_at(trace, s * s)) > 2 + excess + 1e-13;
    });
}

StepLimit StepMap::limit_by_matrices(const CoupledBlock& block, double ceiling) const {
    if (block.growing > 0 || (method_->second_order_only && !block.oscillators))
        return coupled_limit(*method_, parameters_, block, ceiling);
    std::vector<Mode> modes = block.modes;
    std::ranges::sort(modes, std::greater{}, [](const Mode& mode) { return std::abs(mode.rate); });
    StepLimit least{.step = unbounded};
    for (const Mode& mode : modes) {
        const StepLimit own =
            coupled_limit(*method_, parameters_, block_of(mode, block), std::min(ceiling, least.step));
        least = own.step < least.step ? own : least;
    }
    return least;
}

Transients::Stepper StepMap::stepper(double t) const {
    return [this, t](const model::TrialSystem& system, double h) {
        if (const model::Update* update = model::update_of(*method_))
            return model::steps_of(*update, parameters_, system, t, h);
        return method_->second_order_only ? second_order_step(*method_, system, h)
                                          : polynomial_step(series_, system, h);
    };
}

StepLimit StepMap::limit(const CoupledBlock& block, double ceiling) {
    if (!has_series(*method_) || (method_->second_order_only && !block.oscillators))
        return limit_by_matrices(block, ceiling);
    StepLimit least{.step = unbounded};
    double fastest = 0;
    for (const Mode& mode : block.modes) {
        const double speed = std::abs(mode.rate);
        double reach = undamped_reach_;
        if (mode.rate.real() != 0) {
            reach = method_->implicit ? implicit_reach(mode)
                                      : explicit_reach(mode, std::min(ceiling, least.step) * speed);
        }
        if (reach / speed < least.step || (reach == 0 && speed > fastest)) {
            least = {reach / speed, mode.scalar};
            fastest = speed;
        }
    }
    return least;
}

} // namespace stepwell::analysis
