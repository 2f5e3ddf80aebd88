#include "analysis/stability/modes.hpp"

#include "model/model.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::analysis {

namespace {

/// Damping or growth below this fraction of a mode's frequency is taken for rounding.
constexpr double neutral_ratio = 1e-9;

/// For each scalar, those that it depends on at any remove. A position and its velocity stay together.
std::vector<std::vector<bool>> influences(std::span<const double> jacobian, std::size_t n,
                                          std::size_t positions) {
    std::vector<std::vector<std::size_t>> reads(n);
    for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j < n; ++j)
            if (jacobian[(i * n) + j] != 0 || (j < positions && i == j + positions))
                reads[i].push_back(j);
    }
    std::vector<std::vector<bool>> reaches(n, std::vector<bool>(n));
    for (std::size_t i = 0; i < n; ++i) {
        for (std::vector<std::size_t> open{i}; !open.empty();) {
            const std::size_t next = open.back();
            open.pop_back();
            if (!reaches[i][next]) {
                reaches[i][next] = true;
                open.insert(open.end(), reads[next].begin(), reads[next].end());
            }
        }
    }
    return reaches;
}

bool is_undamped(const CoupledBlock& block) {
    const std::size_t p = block.positions;
    for (std::size_t i = p; i < 2 * p; ++i) {
        for (std::size_t j = p; j < 2 * p; ++j)
            if (block.jacobian(i, j) != 0)
                return false;
    }
    return block.scalars.size() == 2 * p;
}

/// Each eigenvalue k of K is a mode x'' = k x, which grows unless k is real and negative.
void find_oscillators(CoupledBlock& block) {
    const std::size_t p = block.positions;
    SquareMatrix stiffness(p);
    for (std::size_t i = 0; i < p; ++i)
        for (std::size_t j = 0; j < p; ++j)
            stiffness(i, j) = block.jacobian(p + i, j);
    const std::vector<Eigenpair> pairs = eigenpairs(stiffness, Vectors::yes);
    for (const Eigenpair& pair : pairs)
        block.fastest = std::max(block.fastest, std::sqrt(std::abs(pair.value)));
    for (const Eigenpair& pair : pairs) {
        const double frequency = std::sqrt(std::abs(pair.value));
        if (frequency <= negligible_rate * block.fastest)
            continue;
        if (std::abs(pair.value.imag()) <= -1e-7 * pair.value.real())
            block.modes.push_back({.rate = {0, frequency}, .scalar = block.scalars[pair.largest_part()]});
        else
            ++block.growing;
    }
}

bool moves_alike(const Eigenpair& a, const Eigenpair& b, std::size_t positions) {
    std::complex<double> product;
    double a_norm = 0;
    double b_norm = 0;
    for (std::size_t i = 0; i < positions; ++i) {
        product += std::conj(a.vector[i]) * b.vector[i];
        a_norm += std::norm(a.vector[i]);
        b_norm += std::norm(b.vector[i]);
    }
    return std::norm(product) > 0.98 * a_norm * b_norm;
}

void find_modes(CoupledBlock& block) {
    const std::vector<Eigenpair> pairs = eigenpairs(block.jacobian, Vectors::yes);
    for (const Eigenpair& pair : pairs)
        block.fastest = std::max(block.fastest, std::abs(pair.value));
    const auto negligible = [&](const Eigenpair& pair) {
        return std::abs(pair.value) <= negligible_rate * block.fastest;
    };
    const auto grows = [&](const Eigenpair& pair) {
        return !negligible(pair) && pair.value.real() > neutral_ratio * std::abs(pair.value);
    };
    block.growing = static_cast<std::size_t>(std::ranges::count_if(pairs, grows));
    for (const Eigenpair& pair : pairs) {
        if (negligible(pair) || grows(pair) || pair.value.imag() < 0)
            continue;
        Mode mode{.rate = pair.value, .scalar = block.scalars[pair.largest_part()]};
        if (-pair.value.real() <= neutral_ratio * std::abs(pair.value))
            mode.rate.real(0);
        for (const Eigenpair& other : pairs)
            if (mode.rate.real() < 0 && grows(other) && moves_alike(pair, other, block.positions))
                mode.hidden_by = std::max(mode.hidden_by, other.value.real());
        block.modes.push_back(mode);
    }
}

/// Fills in the Jacobian. Time reversed, velocities change sign too, so that x' = v still holds.
void cut_out(CoupledBlock& block, std::span<const double> jacobian, std::size_t n, bool backward) {
    const std::size_t size = block.scalars.size();
    const auto sign = [&](std::size_t i) { return i >= block.positions && i < 2 * block.positions ? -1 : 1; };
    block.jacobian = SquareMatrix(size);
    for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j < size; ++j) {
            const double entry = jacobian[(block.scalars[i] * n) + block.scalars[j]];
            block.jacobian(i, j) = backward ? -sign(i) * sign(j) * entry : entry;
        }
    }
}

enum class Degree : std::uint8_t { constant, varying, linear, nonlinear };

/// How a node depends on the state, given how its arguments do.
Degree degree_of(const model::Node& node, std::span<const Degree> degrees) {
    using model::Op;
    Degree most = Degree::constant;
    for (const model::NodeId argument : node.arguments())
        most = std::max(most, degrees[argument]);
    const auto is_constant = [&](std::size_t i) { return degrees[node.args[i]] == Degree::constant; };
    switch (node.op) {
    case Op::state: return Degree::linear;
    case Op::time:
    case Op::held:
    case Op::touching: return Degree::varying;
    case Op::add:
    case Op::subtract:
    case Op::negate: return most;
    default: break;
    }
    const bool scales = (node.op == Op::multiply && (is_constant(0) || is_constant(1))) ||
                        (node.op == Op::divide && is_constant(1)) ||
                        (node.op == Op::select && is_constant(0));
    return most < Degree::linear || scales ? most : Degree::nonlinear;
}

} // namespace

std::vector<CoupledBlock> split_into_blocks(const model::Model& model, std::span<const double> jacobian,
                                            double t, bool backward) {
    const std::size_t n = model.integrated.size();
    const std::vector<std::vector<bool>> reaches = influences(jacobian, n, model.positions);
    std::vector<bool> taken(n);
    std::vector<CoupledBlock> blocks;
    for (std::size_t first = 0; first < n; ++first) {
        if (taken[first])
            continue;
        CoupledBlock block{.t = t};
        for (std::size_t i = first; i < n; ++i) {
            if (reaches[first][i] && reaches[i][first]) {
                taken[i] = true;
                block.scalars.push_back(i);
                block.positions += i < model.positions ? 1 : 0;
            }
        }
        cut_out(block, jacobian, n, backward);
        block.oscillators = is_undamped(block);
        block.oscillators ? find_oscillators(block) : find_modes(block);
        blocks.push_back(std::move(block));
    }
    return blocks;
}

bool is_linear_and_constant(const model::Model& model) {
    std::vector<Degree> degrees;
    for (const model::Node& node : model.graph.nodes())
        degrees.push_back(degree_of(node, degrees));
    return !has_jumps(model) && std::ranges::all_of(model.integrated, [&](const model::Scalar& scalar) {
        return degrees[scalar.rate] != Degree::nonlinear;
    });
}

Linearisation linearise(const Problem& problem, const engine::Settings& span, const Pulse& pulse) {
    constexpr std::uint64_t most_steps = 20'000;
    const model::Model& model = *problem.model;
    Linearisation result{.exact = is_linear_and_constant(model)};

    engine::Settings settings = controlled_settings(span, nullptr, 1e-6);
    const double stretch = std::abs(span.duration) / 64;
    settings.largest_step = span.largest_step > 0 ? std::min(span.largest_step, stretch) : stretch;
    if (model.depends_on_step()) {
        settings = controlled_settings(span, find_method("implicit-midpoint"), span.rtol);
        settings.step = span.step > 0 ? span.step : std::max(stretch, 1e-300);
    }
    engine::Simulation run = problem.start(settings);
    if (run.status() == engine::RunStatus::refused) {
        result.path_failed = true;
        return result;
    }

    // Steps crowd where the motion is fast, so every so many of them is a fair sample.
    engine::Simulation scout = run;
    scout.step(result.exact ? 0 : most_steps);
    result.path_failed = scout.status() == engine::RunStatus::failed;
    if (!result.exact && (result.path_failed || scout.status() == engine::RunStatus::running))
        result.cut_short_at = scout.time();
    const double cost = std::pow(static_cast<double>(model.integrated.size()), 3);
    const auto samples = static_cast<std::uint64_t>(std::clamp(1e6 / cost, 4.0, 256.0));
    const std::uint64_t stride = (scout.steps() / samples) + 1;
    std::vector<double> previous;
    do {
        std::vector<double> jacobian = run.jacobian();
        if (jacobian != previous) {
            std::ranges::move(split_into_blocks(model, jacobian, run.time(), span.duration < 0),
                              std::back_inserter(result.blocks));
            previous = std::move(jacobian);
        }
        if (pulse)
            pulse(-1);
    } while (run.steps() < scout.steps() && run.step(std::min(stride, scout.steps() - run.steps())));
    return result;
}

} // namespace stepwell::analysis
