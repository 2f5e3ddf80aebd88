// One method's run, as the viewer shows it.
#pragma once

#include "analysis/problem.hpp"
#include "analysis/reference/reference.hpp"
#include "draw/figure.hpp"
#include "draw/trail.hpp"
#include "engine/run/simulation.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stepwell::viewer {

/// A run at the end of a tick. Rows hold the model's columns in SI units.
struct Moment {
    double t = 0;
    std::vector<double> row;
    std::vector<double> truth;       ///< the reference's row; empty where there is none to trust
    std::vector<double> truth_error; ///< the estimate of the reference's own
    analysis::ReferenceKind truth_kind = analysis::ReferenceKind::none;
    std::uint64_t steps = 0;
    std::uint64_t evaluations = 0;
};

struct MethodRun {
    MethodRun(const analysis::Problem& problem, const engine::Settings& how, const draw::Scene& scene);

    /// Makes the simulation's present `now`, with the truth that is waiting in `next`.
    void commit(const model::Model& model);
    /// The method in use, which an automatic choice may change.
    [[nodiscard]] std::string_view method_name() const;
    [[nodiscard]] bool running() const { return simulation.status() == engine::RunStatus::running; }
    /// Whether the simulation has gone on since `now`.
    [[nodiscard]] bool has_moved() const;

    engine::Settings settings;
    engine::Simulation simulation;
    std::string label; ///< the method, and its step if the runs have several
    draw::Style style;
    std::size_t reference = 0; ///< which of the world's it is measured against

    Moment before;
    Moment now; ///< its row is empty if the run was refused
    Moment next;
    bool has_next_truth = false;

    std::vector<double> first_row;
    std::vector<double> largest_error; ///< for each group; NaN until one is known
    double largest_truth = 0;          ///< of the leading group
    std::optional<engine::Firing> last_firing;
    draw::Trails trails;
    draw::Bounds near_bounds{}; ///< of where it has been while near the true motion
    bool has_strayed = false;
};

} // namespace stepwell::viewer
