// The driver's Model for a scenario: its equations, with its events, switches and contacts.
#pragma once

#include "engine/equations.hpp"
#include "engine/run/hysteresis.hpp"
#include "engine/run/interrupt.hpp"
#include "engine/run/many_narrows.hpp"
#include "engine/run/onlookers.hpp"
#include "engine/run/peaks.hpp"
#include "engine/run/timetable.hpp"
#include "model/method/xpbd.hpp"

#include <stepwell/contact/bystanders.hpp>
#include <stepwell/control/driver.hpp>

#include <string>
#include <vector>

namespace stepwell::engine {

/// The watches are the watched events, then the timetables of the others, the switches' guards, the contacts'
/// watches and the narrow quantities.
template <std::floating_point T>
class ScenarioSystem : public Equations<T> {
public:
    using State = std::vector<T>;
    using Watches = std::vector<detail::Watch<double>>;

    ScenarioSystem(const CompiledModel& compiled, const Settings& settings, const Launch& launch);

    /// Why the run can't start from `y`, if a body is inside an obstacle or off a constraint. It puts right
    /// what is only slightly off.
    std::optional<std::string> start_refusal(State& y);

    [[nodiscard]] Watches watches() const;
    void read(double t, const State& y, Watches& watches);
    void read(double t, const State& y, Watches& watches, std::size_t only);
    ManyNarrows& many_narrows() { return many_narrows_; }
    void read_many_narrows(std::size_t n, double t, const State& y) {
        if (many_narrows_.size() != 0)
            many_narrows_.note(n, this->evaluate(this->dynamics().narrow_values, t, y.data()));
    }
    double next_time(std::size_t watch, double after);
    detail::Reaction react(detail::Instant<double> instant, const Watches& watches, State& y);
    void planned(auto& driver, Watches& watches, double stop) {
        if (this->compiled().has_onlookers) [[unlikely]] {
            onlookers_.locate(this->compiled(), watches, driver.time(), stop, path_of(driver),
                              std::bind_front(&ScenarioSystem::trigger_of, this));
        }
    }
    void passing(auto& driver, double t) {
        if (this->compiled().has_onlookers && !pass_onlookers(t, path_of(driver))) [[unlikely]]
            driver.fail(Status::non_finite);
        if (peaks_.any()) [[unlikely]] {
            peaks_.reach(driver.pacer().tick().t, t, [this, &driver](double at, std::span<double> out) {
                std::ranges::copy(
                    this->evaluate(this->compiled().peak_values, at, driver.state_at(at).data()),
                    out.begin());
            });
        }
    }
    void row(double t, const State& y, std::vector<double>& out) {
        if (this->compiled().has_onlookers)
            this->publish_to(this->compiled().row);
        Equations<T>::row(t, y, out);
        peaks_.write(out);
    }
    void amend_step(double t, const State& start, double end, State& y, int order) {
        if (this->contacts().crowded()) {
            if (this->contacts().has_bystanders())
                bystanders_.begin_step(y, [this](State& state) { this->mutable_contacts().write(state); });
            this->mutable_contacts().amend_step(t, start, end, y,
                                                [&](double at, std::span<const T> state, std::span<T> out) {
                                                    this->free_accelerations(at, state, out);
                                                });
            bystanders_.finish_step(*this, order, t, start, end, y);
            rejoin(end, y);
        }
    }
    void amend_sample(double t, State& y) {
        if (this->contacts().crowded()) {
            this->mutable_contacts().amend_sample(t, y);
            rejoin(t, y);
        }
    }
    [[nodiscard]] bool is_noisy() const { return this->has_unseen_forces(); }
    void allow_for_noise(T h, State& atol) const;
    [[nodiscard]] std::uint64_t crowded_steps() const { return this->contacts().crowded_steps(); }
    [[nodiscard]] static bool interrupted() { return interrupt_seen.load(std::memory_order_relaxed); }

    /// Of an event or contact: 1, 0 or NaN.
    T value_of_when(std::size_t source, double t, const State& y);
    std::vector<Firing> take_firings() { return std::exchange(firings_, {}); }
    [[nodiscard]] std::span<const std::uint64_t> firing_counts() const { return counts_; }
    [[nodiscard]] std::uint64_t total_firings() const { return total_firings_; }
    /// The event or contact that stopped the run.
    [[nodiscard]] std::size_t stopper() const { return stopper_; }
    /// Set when a reaction, rather than the driver, failed the run.
    [[nodiscard]] const std::string& failure() const { return failure_; }
    /// What a watch is, in the user's words.
    [[nodiscard]] std::string describe(std::size_t watch) const;

    /// Gives a band to each root whose argument is within it now, and was at the last call unless `at_once`.
    /// True if the rates have changed.
    bool band_roots(double t, const State& y, bool at_once = false);

    /// Fills in the scenario's and the contacts' parts of the flight, if this is one.
    bool describe_flight(const Watches& watches, Flight<T>& flight);

private:
    [[nodiscard]] const model::Model& scenario() const { return *this->compiled().model; }
    [[nodiscard]] const std::vector<std::size_t>& watched() const { return this->compiled().watched_events; }
    [[nodiscard]] bool spent(std::size_t event) const;
    void list_times(Interpreter<double>& times);
    void make_timetables();
    void list_due_events(double t, const Watches& watches);

    static typename Onlookers<T>::Path path_of(auto& driver) {
        return [&driver](double t) -> const State& { return driver.state_at(t); };
    }
    /// Whether that holds. A NaN fails the run.
    bool allowed(std::size_t source, double t, const State& y);
    /// False if one failed.
    bool pass_onlookers(double t, const typename Onlookers<T>::Path& path);
    double trigger_of(std::size_t event, double t, const State& y);
    void read_switches(double t, const State& y, Watches& watches);
    void read_contacts(double t, const State& y, Watches& watches);
    void enable_contacts(double t, const State& y);
    void resolve_contacts(ContactCause cause, detail::Instant<double> instant, State& y,
                          detail::Reaction& reaction);
    void follow_switches(detail::Instant<double> instant, const Watches& watches, State& y,
                         detail::Reaction& reaction);
    bool flip_restless_switches(double t, const State& y, Watches watches);
    /// False if it failed.
    bool fire(std::size_t source, double t, State& y, detail::Reaction& reaction);
    Firing& log(std::size_t source, double t, const State& y);
    /// Puts what events, switches or contacts have changed back on the constraints.
    void restore_constraints(Constraints::Origin origin, double t, State& y, detail::Reaction& reaction);
    void rejoin(double t, State& y) {
        if (this->constraints() && !relaxed_)
            this->project(t, y);
    }
    void fail(std::string message, detail::Reaction& reaction);

    Options options_;
    bool relaxed_ = model::xpbd_iterations(this->method()) != 0;
    std::size_t first_switch_ = 0;
    std::size_t first_contact_ = 0;
    detail::contact::Bystanders<State> bystanders_;
    Hysteresis hysteresis_;
    Peaks peaks_;
    ManyNarrows many_narrows_{this->dynamics()};
    Onlookers<T> onlookers_;
    std::vector<std::uint8_t> hovered_;      ///< by switch, at the last look
    std::vector<Interpreter<double>> times_; ///< one for each watched event
    /// None, or that of the events that only log and then that of those that interrupt a step.
    std::vector<Timetable> timetables_;
    std::vector<std::size_t> due_; ///< events, in order
    std::vector<double> listed_;
    std::vector<std::uint8_t> enabled_;
    std::vector<T> accelerations_;
    std::vector<std::uint64_t> counts_;
    std::uint64_t total_firings_ = 0;
    std::vector<Firing> firings_;
    std::size_t stopper_ = 0;
    std::string failure_;
};

extern template class ScenarioSystem<float>;
extern template class ScenarioSystem<double>;

} // namespace stepwell::engine
