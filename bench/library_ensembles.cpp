// Rows 2, 3, 4 and 10: ensembles.
#include "harness/harness.hpp"
#include "peers/kepler.hpp"
#include "peers/particles.hpp"
#include "peers/spring.hpp"

#include <stepwell/ensemble.hpp>

#include <glm/vec3.hpp>

#include <numbers>

namespace stepwell::bench {
namespace {

constexpr std::size_t many_members = 65'536;
constexpr int many_steps = 1000;

constexpr auto exact_kepler = []<class Y>(const auto& /*t*/, const Y& y) {
    const auto r2 = (y[0] * y[0]) + (y[1] * y[1]);
    const auto pull = -1 / (r2 * stepwell::sqrt(r2));
    return Y{y[2], y[3], pull * y[0], pull * y[1]};
};

constexpr auto quick_kepler = []<class Y>(const auto& /*t*/, const Y& y) {
    const auto inverse = stepwell::rsqrt((y[0] * y[0]) + (y[1] * y[1]));
    const auto pull = -inverse * inverse * inverse;
    return Y{y[2], y[3], pull * y[0], pull * y[1]};
};

void many_orbits() {
    constexpr double dt = 0.01;
    const Options options{.to = many_steps * dt, .step = dt};
    const std::vector<Orbit> starts = orbit_starts(many_members, 0.5);
    std::array<std::vector<Orbit>, 4> ends;
    const auto times = race(
        {{"`rsqrt`",
          [&] { require_success(integrate_all(rk4, quick_kepler, Members{ends[0] = starts}, options)); }},
         {"exact",
          [&] { require_success(integrate_all(rk4, exact_kepler, Members{ends[1] = starts}, options)); }},
         {"odeint, orbit by orbit", [&] { odeint_rk4_orbit_by_orbit(ends[2] = starts, dt, many_steps); }},
         {"odeint, time outermost", [&] { odeint_rk4_time_outermost(ends[3] = starts, dt, many_steps); }}},
        double{many_members} * many_steps);
    for (const auto& end : ends)
        require_agreement("orbits", flat(end), flat(ends[2]), 1e-11);
    const char* work = "65,536 Kepler orbits, 1,000 RK4 steps: a step";
    report_ratio(work, times[0], times[2], 12);
    report_ratio(work, times[0], times[3], 2);
    report_ratio(work, times[1], times[2], 5);
    report_ratio(work, times[1], times[3], 1);
}

void many_springs() {
    constexpr float dt = 0.01F;
    const std::vector<Spring> starts(many_members, {1, 0});
    std::vector<float> stiffness(many_members);
    for (std::size_t i = 0; i < many_members; ++i)
        stiffness[i] = 1 + (static_cast<float>(i) / many_members);
    const auto rates = []<class Y>(const auto& /*t*/, const Y& y, const auto& k) {
        return Y{y[1], (-k * y[0]) - (spring_damping * y[1])};
    };
    const Options options{.to = many_steps * double{dt}, .step = dt};
    std::array<std::vector<Spring>, 3> ends;
    const auto times = race(
        {{"",
          [&] {
              require_success(integrate_all(rk4, rates, Members{ends[0] = starts}.with(stiffness), options));
          }},
         {"odeint, spring by spring",
          [&] { odeint_rk4_spring_by_spring(ends[1] = starts, stiffness, dt, many_steps); }},
         {"odeint, time outermost",
          [&] { odeint_rk4_time_outermost(ends[2] = starts, stiffness, dt, many_steps); }}},
        double{many_members} * many_steps);
    const auto positions = [](const std::vector<Spring>& springs) {
        std::vector<double> x(springs.size());
        std::ranges::transform(springs, x.begin(), [](const Spring& spring) { return spring[0]; });
        return x;
    };
    const char* work = "65,536 damped springs in float, 1,000 RK4 steps: a step";
    for (const std::size_t peer : {1, 2}) {
        require_agreement("springs", positions(ends[0]), positions(ends[peer]), 1e-5);
        report_ratio(work, times[0], times[peer], peer == 1 ? 30 : 1.3);
    }
}

/// Reads and writes every byte, with next to no arithmetic, in the widest registers.
[[gnu::noinline]] void stream(std::vector<float>& x, std::vector<float>& v) {
    using Register = xsimd::batch<float>;
    for (std::size_t i = 0; i < x.size(); i += Register::size) {
        (Register::load_unaligned(&x[i]) + frame_seconds).store_unaligned(&x[i]);
        (Register::load_unaligned(&v[i]) + frame_seconds).store_unaligned(&v[i]);
    }
}

/// Where particle `i` of `all` is, for a sample of them.
std::vector<double> sampled(std::size_t all, const auto& position) {
    std::vector<double> values;
    for (std::size_t i = 0; i < all; i += 97)
        values.insert(values.end(), {position(i).x, position(i).y, position(i).z});
    return values;
}

void million_particles() {
    constexpr std::size_t count = 1'000'000;
    std::vector<Particle> structs(count);
    std::vector<glm::vec3> x(count, glm::vec3(0));
    std::vector<glm::vec3> v(count);
    for (std::size_t i = 0; i < count; ++i) {
        const auto angle = static_cast<float>(i);
        v[i] = {10 * std::cos(angle), 20, 10 * std::sin(angle)};
        structs[i] = {x[i], v[i]};
    }
    std::vector<glm::vec3> hand_x = x;
    std::vector<glm::vec3> hand_v = v;
    std::vector<float> streamed_x(3 * count);
    std::vector<float> streamed_v(3 * count);
    glm::vec3 gravity(0, -9.81F, 0);
    keep(gravity);
    const auto force = [gravity](auto /*t*/, const auto& /*x*/, const auto& velocity) {
        return gravity - (particle_drag * velocity);
    };
    bool has_ceiling = false;
    const auto times =
        race({{"", [&] { step_all(rk4, force, Members{x, v}, {0, frame_seconds}); }},
              {"a plain loop over structs", [&] { plain_loop(structs, gravity); }},
              {"streaming the same bytes", [&] { stream(streamed_x, streamed_v); }},
              {"hand-written AVX-512", [&] { has_ceiling = hand_written(hand_x, hand_v, gravity); }}});
    const std::vector<double> ours = sampled(count, [&](std::size_t i) { return x[i]; });
    require_agreement("particles", ours, sampled(count, [&](std::size_t i) { return structs[i].x; }), 1e-3);
    const char* work = "One RK4 step of 1,000,000 3-D float particles with linear drag";
    report_ratio(work, times[0], times[1], 0);
    report_ratio(work, times[0], times[2], 0.87);
    if (has_ceiling) {
        require_agreement("the ceiling", ours, sampled(count, [&](std::size_t i) { return hand_x[i]; }),
                          1e-3);
        report_ratio(work, times[0], times[3], 0);
    }
}

void orbits_to_a_tolerance() {
    constexpr double ten_periods = 20 * std::numbers::pi;
    constexpr double wanted = 1e-9;
    const auto ours = [](std::vector<Orbit>& orbits, double tolerance) {
        require_success(integrate_all(dop853, exact_kepler, Members{orbits},
                                      {.to = ten_periods, .rtol = tolerance, .atol = tolerance}));
    };
    const auto theirs = [](std::vector<Orbit>& orbits, double tolerance) {
        odeint_fehlberg78_orbits(orbits, ten_periods, tolerance);
    };
    // A few orbits over the same eccentricities find the tolerance; all are checked after the race.
    const auto tune = [](const auto& solve) {
        return tolerance_for(wanted, [&](double tolerance) {
            const std::vector<Orbit> sample = orbit_starts(64, 0.7);
            std::vector<Orbit> ends = sample;
            solve(ends, tolerance);
            return largest_difference(flat(ends), flat(sample));
        });
    };
    const double our_tolerance = tune(ours);
    const double their_tolerance = tune(theirs);
    const std::vector<Orbit> starts = orbit_starts(4096, 0.7);
    std::array<std::vector<Orbit>, 2> ends;
    const auto times = race({{"`dop853`", [&] { ours(ends[0] = starts, our_tolerance); }},
                             {"odeint fehlberg78", [&] { theirs(ends[1] = starts, their_tolerance); }}});
    for (const auto& end : ends)
        require_agreement("closed orbits", flat(end), flat(starts), wanted);
    report_ratio("4,096 Kepler orbits, 10 periods, worst error 1e-9", times[0], times[1], 6);
}

const Row row_2{"2", many_orbits};
const Row row_3{"3", many_springs};
const Row row_4{"4", million_particles};
const Row row_10{"10", orbits_to_a_tolerance};

} // namespace
} // namespace stepwell::bench
