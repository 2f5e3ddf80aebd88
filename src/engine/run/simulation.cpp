#include "engine/run/simulation.hpp"

#include "engine/run/run.hpp"

namespace stepwell::engine {

Simulation::Run::Run(std::shared_ptr<const CompiledModel> compiled, Settings settings, const Launch& launch)
    : compiled_(std::move(compiled)), settings_(std::move(settings)), refusal_(launch.refusal),
      method_(&first_method(*compiled_, settings_)), parameters_(launch.parameters),
      no_counts_(refusal_ ? compiled_->reactions.size() : 0) {}

std::optional<std::string> refusal(const CompiledModel& model, const Settings& settings,
                                   std::span<const Override> overrides) {
    if (!model.constraints && model.model->contacts.empty()) // only those can refuse what is launched
        return make_launch(model, settings, overrides).refusal;
    const std::shared_ptr<const CompiledModel> borrowed(std::shared_ptr<void>{}, &model);
    const Simulation trial(borrowed, settings, overrides);
    return trial.status() == RunStatus::refused ? std::optional(trial.message()) : std::nullopt;
}

Simulation::Simulation(std::shared_ptr<const CompiledModel> model, const Settings& settings,
                       std::span<const Override> overrides) {
    Launch launch = make_launch(*model, settings, overrides);
    if (launch.refusal)
        run_ = std::make_unique<Run>(std::move(model), settings, launch);
    else if (settings.precision == Precision::float32)
        run_ = make_driven_run<float>(std::move(model), settings, launch);
    else
        run_ = make_driven_run<double>(std::move(model), settings, launch);
}

Simulation::Simulation(const Simulation& other) : run_(other.run_->clone()) {}
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

Simulation& Simulation::operator=(const Simulation& other) {
    if (this != &other)
        run_ = other.run_->clone();
    return *this;
}

bool Simulation::step(std::uint64_t count) {
    const double before = time();
    run_->step(count);
    return time() != before;
}

std::span<const double> Simulation::row() {
    run_->fill_row();
    return run_->row_;
}

std::span<const double> Simulation::exact_row(double t) {
    if (!run_->exact_) {
        run_->exact_.emplace(run_->compiled_->exact);
        run_->exact_->set_parameters(run_->parameters_);
        run_->exact_row_.resize(run_->exact_->output_count());
    }
    run_->exact_->evaluate(t, nullptr, run_->exact_row_.data());
    return run_->exact_row_;
}

RunStatus Simulation::status() const {
    if (run_->refusal_)
        return RunStatus::refused;
    switch (run_->outcome().status) {
    case Status::running: return RunStatus::running;
    case Status::ok: return RunStatus::ok;
    case Status::stopped: return RunStatus::stopped;
    default: return RunStatus::failed;
    }
}

bool Simulation::advance_to(double t, std::uint64_t step_budget) {
    return run_->advance_to(t, step_budget);
}
double Simulation::time() const {
    return run_->outcome().t;
}
std::string Simulation::message() const {
    return run_->message();
}
bool Simulation::failed_as_stiff() const {
    return run_->outcome().status == Status::stiff;
}
bool Simulation::ran_out_of_steps() const {
    return run_->outcome().status == Status::too_many_steps;
}
double Simulation::failure_time() const {
    return run_->failure_time();
}
std::vector<std::string> Simulation::warnings() const {
    return run_->warnings();
}
const MethodInfo& Simulation::method() const {
    return *run_->method_;
}
std::optional<double> Simulation::switched_at() const {
    return run_->switched_at_;
}
std::uint64_t Simulation::steps() const {
    return run_->outcome().steps;
}
std::uint64_t Simulation::rejected() const {
    return run_->outcome().rejected;
}
std::uint64_t Simulation::evaluations() const {
    return run_->outcome().evaluations;
}
std::vector<Firing> Simulation::take_firings() {
    return run_->take_firings();
}
std::span<const std::uint64_t> Simulation::firing_counts() const {
    return run_->firing_counts();
}
std::uint64_t Simulation::total_firings() const {
    return run_->total_firings();
}
double Simulation::worst_violation() const {
    return run_->worst_violation();
}

double Simulation::deepest_penetration() const {
    return run_->deepest_penetration();
}
std::uint64_t Simulation::crowded_steps() const {
    return run_->outcome().crowded_steps;
}
std::vector<Stage> Simulation::next_stages() const {
    return run_->next_stages();
}
std::vector<double> Simulation::state() {
    return run_->state();
}
std::vector<double> Simulation::memory() {
    return run_->memory();
}
void Simulation::set_memory(std::span<const double> values) {
    run_->set_memory(values);
}
std::vector<double> Simulation::floors() const {
    return run_->floors();
}
double Simulation::time_rounding() const {
    return run_->time_rounding();
}
std::vector<JacobianEntry> Simulation::jacobian() {
    return run_->jacobian();
}
std::vector<double> Simulation::rates(double t, std::span<const double> state) {
    return run_->rates(t, state);
}

} // namespace stepwell::engine
