// Checks every claim of every catalogue entry, and that no entry claims too little.
#include "library/catalogue_problem.hpp"

#include <stepwell/catalogue.hpp>
#include <stepwell/implicit.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace problem {
namespace {

using stepwell::MethodInfo;
using Tick = stepwell::BasicTick<Real>;
using Step = void (*)(Point&, Tick);

struct Sample {
    Point point;
    std::uint64_t evaluations = 0;
};
/// Takes fixed steps of `h` from the exact start, and samples the run at `t`.
using Drive = Sample (*)(Real h, Real t);

struct Estimate {
    Real embedded = 0; ///< the difference between the pair's two steps
    Real judged = 0;   ///< what the controller makes of it
};

/// One method behind plain pointers, so that the tests are compiled once. Null where it doesn't apply.
struct Subject {
    const MethodInfo* info = nullptr;
    Step step = nullptr;
    Step step_dragged = nullptr;
    Step step_mixed = nullptr;
    Step step_first_order = nullptr;
    Drive drive = nullptr;
    Drive drive_dragged = nullptr;
    Estimate (*estimate)(Real h) = nullptr;
};

void PrintTo(const Subject& subject, std::ostream* out) {
    *out << subject.info->name;
}

template <class M, class... Arguments>
void take_step(Tick tick, auto function, Arguments&... variables) {
    if constexpr (M::implicit)
        EXPECT_TRUE(stepwell::step(M{}, function, variables..., tick));
    else
        stepwell::step(M{}, function, variables..., tick);
}

/// The dragged problem with its second coordinate, position and velocity, as first-order variables.
std::pair<Real, Vector> mixed_rates(Real t, Real x, Real v, const Vector& other) {
    const Vector a = dragged(t, {x, other[0]}, {v, other[1]});
    return {a[0], {other[1], a[1]}};
}

using Flat = std::array<Real, 4>;
Flat flat_rates(Real t, const Flat& y) {
    const Vector a = dragged(t, {y[0], y[1]}, {y[2], y[3]});
    return {y[2], y[3], a[0], a[1]};
}

Flat flatten(const Point& p) {
    return {p.x[0], p.x[1], p.v[0], p.v[1]};
}
Point unflatten(const Flat& y) {
    return {{y[0], y[1]}, {y[2], y[3]}};
}

template <class M, auto Force>
Sample drive(Real h, Real t) {
    auto run =
        stepwell::integrator(M{}, Force, exact(0).x, exact(0).v, {.to = 100, .step = h, .fixed = true});
    EXPECT_TRUE(run.advance_to(t));
    const auto [x, v] = run.state();
    return {{x, v}, run.outcome().evaluations};
}

template <class M>
Estimate estimate(Real h) {
    namespace detail = stepwell::detail;
    using S = detail::Bundle<Vector, Vector>;
    using System = detail::SystemOf<decltype(&conservative), Vector, Vector>;
    System system{{}, conservative};
    const detail::PlainPoint<S> from{{exact(0).x, exact(0).v}};
    detail::PlainPoint<S> to = from;
    auto stepper = detail::make_stepper<M, System, S>();
    stepper.adopt(from.y);
    stepper.begin(system, 0, from.y);
    EXPECT_EQ(stepper.attempt(system, {0, h, h, h}, from, to), stepwell::Status::ok);
    const double squared = stepper.squared_error(system, {0, h, h, h}, from.y, to.y, {{{1, 1}, {1, 1}}, 0});
    return {distance({stepper.error().first, stepper.error().second}, {}), std::sqrt(squared)};
}

template <class M>
Subject subject_for(const MethodInfo& info) {
    Subject subject{.info = &info, .drive = drive<M, conservative>};
    subject.step = [](Point& p, Tick tick) { take_step<M>(tick, conservative, p.x, p.v); };
    if constexpr (M::velocity_table.accepts_velocity) {
        subject.drive_dragged = drive<M, dragged>;
        subject.step_dragged = [](Point& p, Tick tick) { take_step<M>(tick, dragged, p.x, p.v); };
    }
    // A mixed system is a first-order one to the others.
    if constexpr (M::second_order_only && M::velocity_table.accepts_velocity) {
        subject.step_mixed = [](Point& p, Tick tick) {
            Vector other{p.x[1], p.v[1]};
            take_step<M>(tick, mixed_rates, p.x[0], p.v[0], other);
            p = {{p.x[0], other[0]}, {p.v[0], other[1]}};
        };
    }
    if constexpr (!M::second_order_only) {
        subject.step_first_order = [](Point& p, Tick tick) {
            Flat y = flatten(p);
            take_step<M>(tick, flat_rates, y);
            p = unflatten(y);
        };
    }
    if constexpr (M::table.error_power != 0)
        subject.estimate = estimate<M>;
    return subject;
}

std::vector<Subject> subjects() {
    std::vector<Subject> all;
    stepwell::for_each_method(
        [&]<class M>(M /*method*/, const MethodInfo& info) { all.push_back(subject_for<M>(info)); });
    return all;
}

class EveryMethod : public testing::TestWithParam<Subject> {
protected:
    static const MethodInfo& info() { return *GetParam().info; }

    /// The power of h in `error(h)`, from the smallest pair of steps whose errors stand clear of noise.
    static double power_of(const std::function<Real(Real)>& error) {
        // A Jacobian by differences is good to about eleven digits.
        const Real noise = info().implicit ? 1e-13L : 2e-17L;
        double power = 0;
        Real coarse = error(2);
        for (int halvings = 0; halvings < 9; ++halvings) {
            const Real fine = error(std::ldexp(1.0L, -halvings));
            if (fine < noise)
                break;
            power = static_cast<double>(std::log2(std::exchange(coarse, fine) / fine));
        }
        return power;
    }

    static double order_of(Step step) {
        return power_of([step](Real h) {
            Point point = exact(0);
            Real worst = 0;
            for (int i = 0; i * h < 4; ++i) {
                step(point, {i * h, h});
                worst = std::max(distance(point, exact((i + 1) * h)), worst);
            }
            return worst;
        });
    }

    static void expect_order(double observed, int claimed) {
        EXPECT_GT(observed, claimed - 0.3);
        // At order 12 the leading term is so small that the next ones rule until rounding does.
        if (claimed < 12)
            EXPECT_LT(observed, claimed + 0.7);
    }

    /// For each step once the run is under way, as counted by the force and as reported.
    static void expect_evaluations(Drive drive, int claimed) {
        calls = 0;
        const Sample ten = drive(0.125, 1.25);
        const int for_ten = std::exchange(calls, 0);
        drive(0.125, 2.5);
        EXPECT_EQ(ten.evaluations, for_ten);
        if (info().implicit)
            EXPECT_GE(calls - for_ten, 10 * claimed);
        else
            EXPECT_EQ(calls - for_ten, 10 * claimed);
    }
};

TEST_P(EveryMethod, HasItsOrderInEveryFormThatItAccepts) {
    const Subject& subject = GetParam();
    EXPECT_EQ(info().accepts_velocity, subject.step_dragged != nullptr);
    EXPECT_EQ(info().second_order_only, subject.step_first_order == nullptr);
    for (const Step step : {subject.step, subject.step_dragged, subject.step_mixed, subject.step_first_order})
        if (step != nullptr)
            expect_order(order_of(step), info().order);
}

TEST_P(EveryMethod, IntegrateMatchesALoopOfStepToRounding) {
    const Subject& subject = GetParam();
    for (const auto& [drive, step] :
         {std::pair(subject.drive, subject.step), std::pair(subject.drive_dragged, subject.step_dragged)}) {
        if (drive != nullptr) {
            Point point = exact(0);
            for (int i = 0; i < 8; ++i)
                step(point, {i * 0.25L, 0.25});
            EXPECT_LT(distance(drive(0.25, 2).point, point), info().implicit ? 1e-13 : 1e-17);
        }
    }
}

TEST_P(EveryMethod, CostsTheEvaluationsThatItClaims) {
    expect_evaluations(GetParam().drive, info().evaluations);
    if (info().accepts_velocity)
        expect_evaluations(GetParam().drive_dragged, info().evaluations_with_velocity);
    else
        EXPECT_EQ(info().evaluations_with_velocity, 0);
    if (!info().implicit) {
        Point point = exact(0);
        calls = 0;
        GetParam().step(point, {0, 0.125});
        EXPECT_EQ(calls, info().evaluations_alone);
    }
}

/// Long, so that even order 12 shows what it doesn't preserve.
constexpr Real long_step = 1.5;

TEST_P(EveryMethod, IsSymplecticIfAndOnlyIfItSaysSo) {
    // The columns of the step's Jacobian M, by central differences.
    constexpr Real nudge = 0x1p-22L;
    std::array<Flat, 4> columns{};
    for (std::size_t j = 0; j < 4; ++j) {
        for (const Real sign : {1.0L, -1.0L}) {
            Flat y = flatten(exact(0));
            y[j] += sign * nudge;
            Point point = unflatten(y);
            GetParam().step(point, {0, long_step});
            for (std::size_t i = 0; i < 4; ++i)
                columns[j][i] += sign * flatten(point)[i] / (2 * nudge);
        }
    }
    // M^T J M = J
    Real defect = 0;
    for (std::size_t i = 0; i < 4; ++i) {
        for (std::size_t j = i + 1; j < 4; ++j) {
            const Flat& a = columns[i];
            const Flat& b = columns[j];
            defect += std::abs(a[0] * b[2] - a[2] * b[0] + a[1] * b[3] - a[3] * b[1] - (j == i + 2 ? 1 : 0));
        }
    }
    EXPECT_EQ(defect < 1e-10, info().symplectic) << defect;
}

TEST_P(EveryMethod, IsReversibleIfAndOnlyIfItSaysSo) {
    Point point = exact(0);
    GetParam().step(point, {0, long_step});
    GetParam().step(point, {long_step, -long_step});
    EXPECT_EQ(distance(point, exact(0)) < 1e-16, info().reversible) << distance(point, exact(0));
}

// The error of one step is of one order more than that of a run.

TEST_P(EveryMethod, HasItsOrderBetweenSteps) {
    const double power = power_of([](Real h) {
        return distance(GetParam().drive(h, 0.3L * h).point, exact(0.3L * h)) +
               distance(GetParam().drive(h, 0.8L * h).point, exact(0.8L * h));
    });
    expect_order(power - 1, info().dense_order);
}

TEST_P(EveryMethod, EstimatesItsErrorAtTheClaimedOrderIfItSaysSo) {
    ASSERT_EQ(info().error_controlled(), GetParam().estimate != nullptr);
    if (info().error_controlled()) {
        expect_order(power_of([](Real h) { return GetParam().estimate(h).embedded; }) - 1,
                     info().embedded_order);
        expect_order(power_of([](Real h) { return GetParam().estimate(h).judged; }),
                     info().detail_table->error_power);
    }
}

TEST_P(EveryMethod, IsFoundByItsNameAndAliasesHoweverTyped) {
    std::istringstream names(std::string(info().name) + " " + std::string(info().aliases));
    for (std::string name; names >> name;) {
        EXPECT_EQ(stepwell::find_method(name), &info()) << name;
        std::ranges::transform(name, name.begin(), [](char c) { return c == '-' ? '_' : std::toupper(c); });
        EXPECT_EQ(stepwell::find_method(name), &info()) << name;
        EXPECT_EQ(stepwell::find_method(name + "x"), nullptr);
    }
}

INSTANTIATE_TEST_SUITE_P(Catalogue, EveryMethod, testing::ValuesIn(subjects()), [](const auto& test) {
    std::string name(test.param.info->name);
    std::ranges::replace(name, '-', '_');
    return name;
});

} // namespace
} // namespace problem
