#include "analysis/stability/modes.hpp"

#include "analysis/stability/flows.hpp"
#include "analysis/stability/projection.hpp"
#include "model/model.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace stepwell::analysis {

namespace {

/// Damping or growth below this fraction of a mode's frequency is taken for rounding.
constexpr double neutral_ratio = 1e-9;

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
    // A projection of waves that are written as first-order states is a little off the imaginary axis.
    const double least_growth = block.margin > 0 && block.positions == 0 ? 0.01 : neutral_ratio;
    const auto grows = [&](const Eigenpair& pair) {
        return !negligible(pair) && pair.value.real() > least_growth * std::abs(pair.value);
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

/// Time reversed, velocities change sign too, so that x' = v still holds. A velocity is given an entry for
/// its position, which keeps the two together.
SparseMatrix forward_jacobian(const model::Model& model, std::vector<engine::JacobianEntry> entries,
                              bool backward) {
    const auto p = static_cast<std::uint32_t>(model.positions);
    const auto is_velocity = [p](std::uint32_t i) { return i >= p && i < 2 * p; };
    for (engine::JacobianEntry& entry : entries) {
        const bool keeps_sign = is_velocity(entry.row) || entry.row >= model.integrated.size();
        entry.value *= backward && keeps_sign == is_velocity(entry.column) ? -1 : 1;
    }
    for (std::uint32_t i = 0; i < p; ++i)
        entries.push_back({p + i, i, 0});
    return {model.integrated.size(), entries};
}

SquareMatrix dense(const SparseMatrix& sparse) {
    SquareMatrix matrix(sparse.size());
    std::vector<double> unit(matrix.size);
    std::vector<double> column(matrix.size);
    for (std::size_t j = 0; j < matrix.size; unit[j++] = 0) {
        unit[j] = 1;
        sparse.multiply(unit, column);
        for (std::size_t i = 0; i < matrix.size; ++i)
            matrix(i, j) = column[i];
    }
    return matrix;
}

/// Of blocks that are alike, only the first is added.
void add_blocks(std::vector<CoupledBlock>& blocks, const SparseMatrix& jacobian, std::size_t positions,
                double t, const Pulse& pulse) {
    std::set<std::pair<std::size_t, std::vector<double>>> known;
    for (std::vector<std::size_t>& scalars : coupled_sets(jacobian.pattern)) {
        const SparseMatrix part = jacobian.among(scalars);
        const std::size_t size = part.size();
        if (size == 0)
            continue;
        scalars.resize(size);
        CoupledBlock block{.t = t, .scalars = std::move(scalars)};
        block.positions = static_cast<std::size_t>(std::ranges::lower_bound(block.scalars, positions) -
                                                   block.scalars.begin());
        if (size > most_scalars_for_all_modes)
            project_on_extreme_modes(block, part, pulse);
        else
            block.jacobian = dense(part);
        if (!known.emplace(block.positions, block.jacobian.entries).second)
            continue;
        block.oscillators = is_undamped(block);
        block.oscillators ? find_oscillators(block) : find_modes(block);
        blocks.push_back(std::move(block));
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
    case Op::element:
    case Op::sum:
    case Op::negate: return most;
    default: break;
    }
    const bool scales = (node.op == Op::multiply && (is_constant(0) || is_constant(1))) ||
                        (node.op == Op::divide && is_constant(1)) ||
                        (node.op == Op::select && is_constant(0));
    return most < Degree::linear || scales ? most : Degree::nonlinear;
}

} // namespace

CoupledBlock block_of(const Mode& mode, const CoupledBlock& whole) {
    CoupledBlock block{.t = whole.t,
                       .scalars = {mode.scalar, mode.scalar},
                       .positions = whole.oscillators ? 1U : 0U,
                       .jacobian = SquareMatrix(2),
                       .modes = {mode},
                       .fastest = std::abs(mode.rate)};
    block.jacobian(0, 0) = block.jacobian(1, 1) = mode.rate.real();
    block.jacobian(0, 1) = whole.oscillators ? 1 : mode.rate.imag();
    block.jacobian(1, 0) = whole.oscillators ? -std::norm(mode.rate) : -mode.rate.imag();
    return block;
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
    const model::Model& model = *problem.model;
    const auto most_steps = std::clamp<std::uint64_t>(10'000'000 / (model.integrated.size() + 1), 16, 20'000);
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
    std::vector<engine::JacobianEntry> previous;
    Flows flows(model);
    do {
        std::vector<engine::JacobianEntry> jacobian = run.jacobian();
        if (jacobian != previous) {
            const SparseMatrix forward = forward_jacobian(model, jacobian, span.duration < 0);
            add_blocks(result.blocks, forward, model.positions, run.time(), pulse);
            flows.add(forward, run.time());
            add_transients(result.transients, model, forward, run.time());
            previous = std::move(jacobian);
        }
        if (pulse)
            pulse(-1);
    } while (run.steps() < scout.steps() && run.step(std::min(stride, scout.steps() - run.steps())));
    std::ranges::move(flows.blocks(), std::back_inserter(result.blocks));
    return result;
}

} // namespace stepwell::analysis
