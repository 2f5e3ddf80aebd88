#include "analysis/reference/reference.hpp"

#include "analysis/reference/confirmed_run.hpp"
#include "analysis/reference/exact_check.hpp"
#include "analysis/rows.hpp"
#include "analysis/words.hpp"
#include "engine/run/contacts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace stepwell::analysis {

namespace {

std::uint64_t jumps_in(const model::Model& model, std::span<const std::uint64_t> counts) {
    std::uint64_t jumps = 0;
    for (std::size_t source = 0; source < counts.size(); ++source)
        jumps += makes_jump(model, source) ? counts[source] : 0;
    return jumps;
}

/// What the end-of-step test misses is the method's error, so the truth finds every impact.
Problem with_swept_contacts(const Problem& problem) {
    if (std::ranges::all_of(problem.model->contacts, &model::Contact::swept))
        return problem;
    auto swept = std::make_shared<model::Model>(*problem.model);
    for (model::Contact& contact : swept->contacts)
        contact.swept = true;
    return {swept, engine::compile(swept), problem.overrides};
}

/// How far a formula could hold: to the first stop or jump, found by a rough run in bounded work.
double end_of_smooth_motion(const Problem& problem, const engine::Settings& settings) {
    const model::Model& model = *problem.model;
    const double end = settings.start + settings.duration;
    if (model.events.empty() && model.contacts.empty())
        return end;
    engine::Simulation run = problem.start(controlled_settings(settings, nullptr, 1e-9));
    double smooth_until = settings.start;
    for (int step = 0; step < 20'000 && jumps_in(model, run.firing_counts()) == 0; ++step) {
        smooth_until = run.time();
        if (!run.step())
            return smooth_until;
    }
    if (jumps_in(model, run.firing_counts()) == 0)
        return end;
    for (const engine::Firing& firing : run.take_firings())
        if (makes_jump(model, firing.source) && (firing.t - smooth_until) * settings.duration > 0)
            return smooth_until + (0.999 * (firing.t - smooth_until));
    return smooth_until;
}

} // namespace

std::string_view name_of(ReferenceKind kind) {
    switch (kind) {
    case ReferenceKind::exact: return "exact";
    case ReferenceKind::numerical: return "numerical";
    case ReferenceKind::none: break;
    }
    return "none";
}

class Reference::Source {
public:
    Source(const Problem& problem, const engine::Settings& settings, std::size_t most_scalars, Grade grade)
        : model_(problem.model), start_(settings.start), end_(settings.start + settings.duration),
          direction_(settings.duration < 0 ? -1 : 1), time_(settings.start),
          row_(model_->columns.size(), unknown), own_error_(row_.size()),
          counts_(model_->events.size() + model_->contacts.size()) {
        choose(with_swept_contacts(problem), settings, most_scalars, grade);
        advance_to(time_, UINT64_MAX);
    }

    bool advance_to(double t, std::uint64_t budget) {
        // The ends of two runs of one span can differ by rounding.
        const bool in_span =
            (t - end_) * direction_ <= 4 * epsilon * std::max(std::abs(start_), std::abs(end_));
        t = (t - end_) * direction_ > 0 ? end_ : t;
        const bool ran = trusted() && run_ && run_to(t, budget);
        const bool waiting = run_ && run_->trusted() && !ran;
        if (!in_span || !trusted() || waiting) {
            std::ranges::fill(row_, unknown);
            return false;
        }
        if (kind_ == ReferenceKind::exact) {
            read_formula(t);
        } else {
            std::ranges::copy(run_->row(), row_.begin());
            std::ranges::copy(run_->own_error(), own_error_.begin());
        }
        time_ = t;
        return true;
    }

    [[nodiscard]] std::vector<double> row_across_jump() const {
        if (blur_ == 0 || !run_ || !run_->trusted())
            return {};
        const std::uint64_t jumps = jumps_in(*model_, run_->firing_counts());
        if (jumps != jumps_before_)
            return row_before_;
        engine::Simulation ahead = run_->snapshot();
        ahead.advance_to(time_ + blur_, 1000);
        if (jumps_in(*model_, ahead.firing_counts()) == jumps)
            return {};
        const Row row = ahead.row();
        return {row.begin(), row.end()};
    }

    [[nodiscard]] bool trusted() const {
        return kind_ == ReferenceKind::exact || (kind_ == ReferenceKind::numerical && run_->trusted());
    }

    [[nodiscard]] std::optional<double> trusted_until() const {
        return kind_ == ReferenceKind::numerical && !trusted() ? std::optional(run_->time()) : std::nullopt;
    }

    [[nodiscard]] std::string description() const {
        if (kind_ != ReferenceKind::numerical)
            return kind_ == ReferenceKind::exact ? "the exact solution" : "none";
        const std::string numerical = fmt::format("numerical ({})", run_->description());
        return was_exact_ ? "the exact solution until the state first jumps, then " + numerical : numerical;
    }

    [[nodiscard]] std::vector<std::string> notes() const {
        std::vector<std::string> all = notes_;
        if (run_ && !run_->trusted() && !stop_time_) {
            all.push_back(fmt::format("{} known after {}: {}",
                                      kind_ == ReferenceKind::exact
                                          ? "the reference's events aren't"
                                          : "the reference, and so any error, isn't",
                                      moment(*model_, run_->time()), run_->doubt()));
        }
        return all;
    }

private:
    friend class Reference;

    void choose(const Problem& problem, const engine::Settings& settings, std::size_t most_scalars,
                Grade grade) {
        if (problem.model->depends_on_step()) {
            notes_.emplace_back("there is no reference: the model depends on the step");
            return;
        }
        if (engine::has_crowd(*problem.model)) {
            notes_.emplace_back("there is no reference: error control can't keep up with such a crowd");
            return;
        }
        const Problem endless = without_stops(problem);
        engine::Simulation probe = endless.start(controlled_settings(settings, nullptr, 1e-6));
        if (probe.status() == engine::RunStatus::refused) {
            notes_.push_back("there is no reference: " + probe.message());
            return;
        }
        was_exact_ = jumps_in(*model_, probe.firing_counts()) == 0 && exact_holds(problem, endless, settings);
        if (model_->integrated.size() > most_scalars && !(was_exact_ && counts_.empty())) {
            notes_.push_back(fmt::format(
                "there is no reference: a numerical one of more than {} scalars would be too slow to follow",
                most_scalars));
            return;
        }
        kind_ = was_exact_ ? ReferenceKind::exact : ReferenceKind::numerical;
        if (was_exact_)
            formula_ = std::move(probe);
        if (was_exact_ && counts_.empty())
            return;
        engine::Settings span = settings;
        if (has_jumps(*model_)) {
            blur_ = 1e-12 * direction_ * std::max(std::abs(start_), std::abs(end_));
            // To see a jump just past the end; but a table may hold nothing there.
            span.duration += model_->graph.table_count() == 0 ? 2 * blur_ : 0;
        }
        run_.emplace(endless, span, grade);
    }

    bool exact_holds(const Problem& problem, const Problem& endless, const engine::Settings& settings) {
        if (!model_->has_exact()) {
            if (std::ranges::any_of(model_->states,
                                    [](const auto& state) { return state.exact.has_value(); })) {
                notes_.emplace_back("`exact` isn't used, as only some of the states have one");
            }
            return false;
        }
        if (!model_->peaks.empty()) {
            notes_.emplace_back("`exact` isn't used, as it gives no `peak`");
            return false;
        }
        const auto fault = fault_in_exact(endless, settings, end_of_smooth_motion(problem, settings));
        if (fault)
            notes_.push_back("`exact` isn't used, as " + *fault);
        return !fault;
    }

    bool run_to(double t, std::uint64_t budget) {
        if (blur_ != 0 && (t - blur_ - run_->time()) * direction_ > 0) {
            if (!move_run(t - blur_, budget))
                return false;
            const Row row = run_->row();
            row_before_.assign(row.begin(), row.end());
            jumps_before_ = jumps_in(*model_, run_->firing_counts());
        }
        return move_run(t, budget);
    }

    bool move_run(double t, std::uint64_t budget) {
        const bool arrived = run_->advance_to(t, budget);
        if (!counts_.empty())
            note_firings();
        const bool may_jump_unseen = !run_->trusted() && blur_ != 0;
        if (kind_ == ReferenceKind::exact &&
            (may_jump_unseen || jumps_in(*model_, run_->firing_counts()) > 0 ||
             (arrived && left_formula(t)))) {
            kind_ = ReferenceKind::numerical;
        }
        return arrived;
    }

    /// A body can come to lean on an obstacle with no impact.
    bool left_formula(double t) {
        if (model_->contacts.empty())
            return false;
        const Row formula = formula_->exact_row(t);
        return std::ranges::any_of(model_->groups, [&](const model::Group& group) {
            return is_integrated(group) &&
                   distance(formula, run_->row(), group) > 100 * length(run_->own_error(), group);
        });
    }

    void note_firings() {
        for (Firing& firing : run_->take_firings()) {
            if (stop_time_)
                return;
            const std::size_t source = firing.value.source;
            if ((firing.value.t - end_) * direction_ > 0)
                continue;
            counts_[source] += firing.value.count();
            if (model_->reaction(source).stop)
                stop_time_ = firing.value.t;
            if (keep_firings_ || firing.value.t == start_)
                firings_.push_back(std::move(firing));
        }
        for (std::size_t source = 0; source < counts_.size() && !stop_time_; ++source) {
            const model::Reaction& event = model_->reaction(source);
            counts_[source] = event.log || event.stop ? counts_[source] : run_->firing_counts()[source];
        }
    }

    void read_formula(double t) {
        const Row formula = formula_->exact_row(t);
        const Row start = formula_->row();
        for (std::size_t i = 0; i < row_.size(); ++i) {
            const bool held = model_->groups[model_->columns[i].group].held;
            // The rounding of t alone moves a formula by about eps * t * its slope.
            const double slope = t == time_ ? 0 : (formula[i] - row_[i]) / (t - time_);
            raise_to(own_error_[i], std::isfinite(slope) ? 2 * epsilon * std::abs(t * slope) : 0);
            row_[i] = held ? start[i] : formula[i];
            if (std::isnan(row_[i]) && run_ && run_->trusted()) { // an output that reads a held state
                row_[i] = run_->row()[i];
                raise_to(own_error_[i], run_->own_error()[i]);
            }
            raise_to(own_error_[i], std::isfinite(row_[i]) ? 8 * epsilon * std::abs(row_[i]) : 0);
        }
    }

    std::shared_ptr<const model::Model> model_;
    double start_;
    double end_;
    double direction_;
    double time_;
    std::vector<double> row_;
    std::vector<double> own_error_;
    std::vector<std::uint64_t> counts_;

    ReferenceKind kind_ = ReferenceKind::none;
    bool was_exact_ = false;
    std::optional<engine::Simulation> formula_; ///< never stepped: it only evaluates `exact`
    std::optional<ConfirmedRun> run_;           ///< beside `exact` too, if there are events to locate
    std::vector<std::string> notes_;

    double blur_ = 0; ///< how far off the time of a jump may be by rounding; 0 if nothing jumps
    std::vector<double> row_before_; ///< that much before `time_`
    std::uint64_t jumps_before_ = 0;

    bool keep_firings_ = false;
    std::vector<Firing> firings_;
    std::optional<double> stop_time_;
};

Reference::Reference(const Problem& problem, const engine::Settings& settings, std::size_t most_scalars,
                     Grade grade)
    : source_(std::make_unique<Source>(problem, settings, most_scalars, grade)) {}
Reference::Reference(const Reference& other) : source_(std::make_unique<Source>(*other.source_)) {}
Reference::Reference(Reference&& other) noexcept = default;
Reference& Reference::operator=(const Reference& other) {
    return *this = Reference(other);
}
Reference& Reference::operator=(Reference&& other) noexcept = default;
Reference::~Reference() = default;

bool Reference::advance_to(double t, std::uint64_t step_budget) {
    return source_->advance_to(t, step_budget);
}
double Reference::time() const {
    return source_->time_;
}
std::span<const double> Reference::row() const {
    return source_->row_;
}
std::vector<double> Reference::row_across_jump() const {
    return source_->row_across_jump();
}
std::span<const double> Reference::own_error() const {
    return source_->own_error_;
}
std::span<const double> Reference::peaks() const {
    return source_->kind_ == ReferenceKind::numerical ? source_->run_->magnitude() : Row();
}
ReferenceKind Reference::kind() const {
    return source_->kind_;
}
bool Reference::trusted() const {
    return source_->trusted();
}
std::optional<double> Reference::trusted_until() const {
    return source_->trusted_until();
}
std::optional<double> Reference::stop_time() const {
    return source_->stop_time_;
}
std::uint64_t Reference::steps() const {
    return source_->run_ ? source_->run_->steps() : 0;
}
double Reference::work() const {
    return source_->run_ ? source_->run_->work() : 0;
}
std::string Reference::description() const {
    return source_->description();
}
std::vector<std::string> Reference::notes() const {
    return source_->notes();
}
void Reference::keep_firings() {
    source_->keep_firings_ = true;
}
std::vector<Reference::Firing> Reference::take_firings() {
    return std::exchange(source_->firings_, {});
}
std::span<const std::uint64_t> Reference::firing_counts() const {
    return source_->counts_;
}

} // namespace stepwell::analysis
