// Stopping events for members in packs. Each lane has the driver's own search, which calls the triggers on
// plain states, so a member stops where `integrate` would stop it.
#pragma once

#include <stepwell/control/search.hpp>
#include <stepwell/ensemble/handlers.hpp>
#include <stepwell/ensemble/interior.hpp>

namespace stepwell::detail {

/// How a lane's search ended its member's run, unless it is `running`.
struct Halt {
    Status status = Status::running;
    double t = 0;
    std::size_t index = 0; ///< among the handlers
};

/// `L` is the ensemble's `Lanes`, and `Handlers` a tuple.
template <class L, class Weights, class Handlers>
class LaneStops {
public:
    LaneStops(const typename L::Ensemble& /*members*/, const Handlers& /*handlers*/,
              const Options& /*options*/) {}
};

template <class L, class Weights, class Handlers>
    requires any_stop_event<Handlers>
class LaneStops<L, Weights, Handlers> {
    using State = typename L::State;
    using Watches = std::array<Watch<double>, std::tuple_size_v<Handlers>>;

public:
    LaneStops(const typename L::Ensemble& members, const Handlers& handlers, const Options& options)
        : members_(members), handlers_(handlers), from_(options.from), most_crossings_(options.max_steps) {}

    /// Starts to watch `member` in `lane`, from the state in lane `seat` of `y`.
    Halt admit(std::size_t lane, std::size_t member, const State& y, std::size_t seat) {
        Tenant& tenant = tenants_[lane] = {.member = member};
        each_event([&]<class H>(const H& /*event*/, std::size_t i) { tenant.watches[i].kind = H::kind; });
        read(tenant, from_, y, seat);
        for (std::size_t i = 0; i < tenant.watches.size(); ++i) {
            tenant.watches[i].restart();
            if (is_nan(tenant.watches[i].value))
                return {Status::bad_trigger, from_, i};
        }
        return {};
    }

    /// Before any lane's `search` of this step.
    void open(const auto& step) { interior_.open(step); }
    [[nodiscard]] const auto& interior() const { return interior_; }

    /// Searches a lane's step from `begin` to `end`. If its run ends there, that lane of `out` gets the
    /// state.
    Halt search(const auto& step, std::size_t lane, double begin, double end, State& out) {
        Tenant& tenant = tenants_[lane];
        const auto read_at = [&](double t) { read(tenant, t, interior_.at(step, begin, end, t), lane); };
        tenant.search.begin(tenant.watches, begin, std::abs(end - begin));
        for (double t = begin; t != end;) {
            const auto found = tenant.search.find(tenant.watches, t, end, read_at);
            t = found.t;
            const State& y = interior_.at(step, begin, end, t);
            Halt halt =
                found.status == Status::ok ? fire(tenant, t, y, lane) : Halt{found.status, t, found.index};
            if (halt.status == Status::running && t != end && ++tenant.crossings > most_crossings_)
                halt = {Status::too_many_steps, t};
            if (halt.status != Status::running) {
                detail::copy_lane<typename L::Real>(out, lane, y, lane);
                return halt;
            }
        }
        return {};
    }

private:
    struct Tenant {
        std::size_t member = 0;
        Watches watches{};
        Search<double, typename L::Real> search{};
        std::uint64_t crossings = 0; ///< that didn't stop it
    };

    void each_event(const auto& visit) const {
        detail::repeat(Index<0>{}, Index<std::tuple_size_v<Handlers>>{}, [&](auto i) {
            if constexpr (StopEvent<std::tuple_element_t<decltype(i)::value, Handlers>>)
                visit(std::get<decltype(i)::value>(handlers_), i);
        });
    }

    auto call(const auto& f, const Tenant& tenant, double t, const State& y, std::size_t lane) const {
        const auto plain = L::member_in(y, lane);
        return detail::with_parts(plain, [&](const auto&... parts) {
            return detail::call_for_member(f, members_, tenant.member, t, parts...);
        });
    }

    void read(Tenant& tenant, double t, const State& y, std::size_t lane) const {
        each_event([&](const auto& event, std::size_t i) {
            const auto value = this->call(event.cause, tenant, t, y, lane);
            static_assert(Number<decltype(value)> && !std::same_as<decltype(value), const bool>,
                          "stepwell: a trigger returns a number that passes zero, not a condition");
            tenant.watches[i].value = static_cast<double>(value);
        });
    }

    Halt fire(Tenant& tenant, double t, const State& y, std::size_t lane) const {
        Halt halt;
        each_event([&](const auto& event, std::size_t i) {
            tenant.watches[i].fired_from = 0;
            if (std::exchange(tenant.watches[i].due, false) && halt.status == Status::running &&
                event.action == stop && detail::holds(this->call(event.guard, tenant, t, y, lane), [&] {
                    halt = {Status::bad_trigger, t, i};
                })) {
                halt = {Status::stopped, t, i};
            }
        });
        return halt;
    }

    const typename L::Ensemble& members_;
    const Handlers& handlers_;
    double from_;
    std::uint64_t most_crossings_;
    std::array<Tenant, L::size> tenants_{};
    StepInterior<Weights, State> interior_;
};

} // namespace stepwell::detail
