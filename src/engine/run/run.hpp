// What is behind a Simulation: the driver in one precision, or a refusal.
#pragma once

#include "engine/run/launch.hpp"
#include "engine/run/simulation.hpp"

#include <stepwell/outcome.hpp>

#include <limits>

namespace stepwell::engine {

/// Simulation's members, with the same meanings. By itself it is a run that was refused.
class Simulation::Run {
public:
    Run(std::shared_ptr<const CompiledModel> compiled, Settings settings, const Launch& launch);
    Run(const Run&) = default;
    Run(Run&&) = delete;
    Run& operator=(const Run&) = delete;
    Run& operator=(Run&&) = delete;
    virtual ~Run() = default;

    [[nodiscard]] virtual std::unique_ptr<Run> clone() const { return std::make_unique<Run>(*this); }
    virtual void step(std::uint64_t /*count*/) {}
    virtual bool advance_to(double /*t*/, std::uint64_t /*step_budget*/) { return false; }
    [[nodiscard]] virtual Outcome outcome() const { return {Status::bad_options, settings_.start}; }
    virtual void fill_row() {
        row_.assign(compiled_->model->columns.size(), std::numeric_limits<double>::quiet_NaN());
    }
    [[nodiscard]] virtual std::string message() const { return refusal_.value_or(""); }
    [[nodiscard]] virtual double failure_time() const { return settings_.start; }
    [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
    virtual std::vector<Firing> take_firings() { return {}; }
    [[nodiscard]] virtual std::span<const std::uint64_t> firing_counts() const { return no_counts_; }
    [[nodiscard]] virtual std::uint64_t total_firings() const { return 0; }
    [[nodiscard]] virtual double deepest_penetration() const { return 0; }
    [[nodiscard]] virtual double worst_violation() const { return 0; }
    [[nodiscard]] virtual std::vector<Stage> next_stages() const { return {}; }
    virtual std::vector<double> state() { return {}; }
    virtual std::vector<double> memory() { return {}; }
    virtual void set_memory(std::span<const double> /*values*/) {}
    [[nodiscard]] virtual std::vector<double> floors() const { return {}; }
    [[nodiscard]] virtual double time_rounding() const { return 0; }
    virtual std::vector<JacobianEntry> jacobian() { return {}; }
    virtual std::vector<double> rates(double /*t*/, std::span<const double> /*state*/) { return {}; }

private:
    friend class Simulation;
    template <std::floating_point T>
    friend class DrivenRun;

    std::shared_ptr<const CompiledModel> compiled_;
    Settings settings_;
    std::optional<std::string> refusal_;
    const MethodInfo* method_;
    std::optional<double> switched_at_;
    std::vector<double> parameters_;
    std::optional<Interpreter<double>> exact_;
    std::vector<double> row_;
    std::vector<double> exact_row_;
    std::vector<std::uint64_t> no_counts_;
};

/// A run of the driver, or a refused one if a body starts inside an obstacle.
template <std::floating_point T>
std::unique_ptr<Simulation::Run> make_driven_run(std::shared_ptr<const CompiledModel> compiled,
                                                 const Settings& settings, Launch& launch);

} // namespace stepwell::engine
