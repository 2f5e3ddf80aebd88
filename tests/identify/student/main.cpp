// The programs that students write, right and wrong. Nothing here comes from Stepwell.
//
//   student_program PROBLEM METHOD float|double STEP STEPS [NAME=VALUE...]
#include <cmath>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {

using Options = std::map<std::string, double>;

template <class T>
struct Body {
    std::function<T(T t, T x, T v)> force;
    T x = 0;
    T v = 0;
    T t = 0;
    T h = 0;
    T old = 0; ///< the last acceleration, or position

    [[nodiscard]] T a() const { return force(t, x, v); }
    [[nodiscard]] T next_a() const { return force(t + h, x, v); }

    /// `times`, `moves` and `weights` are those of the stages.
    void runge_kutta(const std::vector<T>& times, const std::vector<T>& moves,
                     const std::vector<T>& weights) {
        T dx = 0;
        T dv = 0;
        T sum_x = 0;
        T sum_v = 0;
        T total = 0;
        for (std::size_t i = 0; i < times.size(); ++i) {
            const T stage_v = v + (moves[i] * h * dv);
            dv = force(t + (times[i] * h), x + (moves[i] * h * dx), stage_v);
            dx = stage_v;
            sum_x += weights[i] * dx;
            sum_v += weights[i] * dv;
            total += weights[i];
        }
        x += h * sum_x / total;
        v += h * sum_v / total;
    }

    void kick_drift_kick(T first) {
        v += first * h / 2;
        x += v * h;
        old = next_a();
        v += old * h / 2;
    }

    void verlet(T first, T move, T old_share, T new_share) {
        x += (v * h) + (move * first * h * h);
        old = next_a();
        v += h * ((old_share * first) + (new_share * old));
    }
};

template <class T>
std::map<std::string, std::function<void()>> updates(Body<T>& b) {
    const T half = 0.5;
    const std::vector<T> classic{0, half, half, 1};
    const std::vector<T> simpson{1, 2, 2, 1};
    // clang-format off
    return {
        {"euler", [=, &b] { b.runge_kutta({0}, {0}, {1}); }},
        {"midpoint", [=, &b] { b.runge_kutta({0, half}, {0, half}, {0, 1}); }},
        {"heun", [=, &b] { b.runge_kutta({0, 1}, {0, 1}, {1, 1}); }},
        {"rk4", [=, &b] { b.runge_kutta(classic, classic, simpson); }},
        {"rk4-equal-weights", [=, &b] { b.runge_kutta(classic, classic, {1, 1, 1, 1}); }},
        {"rk4-frozen-time", [=, &b] { b.runge_kutta({0, 0, 0, 0}, classic, simpson); }},
        {"rk4-half-last-stage", [=, &b] { b.runge_kutta(classic, {0, half, half, half}, simpson); }},
        {"rk4-whole-middle-stages", [=, &b] { b.runge_kutta(classic, {0, 1, 1, 1}, simpson); }},
        {"rk4-position-only", [&b] {
            const auto k = [&](T part) { return b.force(b.t + (part * b.h), b.x + (part * b.h * b.v), b.v); };
            const T mean = (k(0) + (2 * k(0.5)) + (2 * k(0.5)) + k(1)) / 6;
            b.x += b.h * b.v;
            b.v += b.h * mean; }},
        {"semi-implicit-euler", [&b] { b.v += b.a() * b.h; b.x += b.v * b.h; }},
        {"semi-implicit-euler-position-first", [&b] { b.x += b.v * b.h; b.v += b.a() * b.h; }},
        {"leapfrog", [=, &b] {
            b.x += b.v * b.h * half;
            b.v += b.force(b.t + (b.h * half), b.x, b.v) * b.h;
            b.x += b.v * b.h * half; }},
        {"verlet", [=, &b] { b.verlet(b.a(), half, half, half); }},
        {"verlet-no-first-acceleration", [=, &b] { b.verlet(b.old, half, half, half); }},
        {"verlet-old-acceleration-only", [=, &b] { b.verlet(b.a(), half, 1, 0); }},
        {"verlet-new-acceleration-only", [=, &b] { b.verlet(b.a(), half, 0, 1); }},
        {"verlet-no-half", [=, &b] { b.verlet(b.a(), 1, half, half); }},
        {"verlet-no-acceleration-term", [=, &b] { b.verlet(b.a(), 0, half, half); }},
        {"verlet-no-velocity-half", [=, &b] { b.verlet(b.a(), half, 1, 1); }},
        {"verlet-velocity-first", [=, &b] { const T a = b.a(); b.v += a * b.h; b.x += (b.v * b.h) + (half * a * b.h * b.h); }},
        {"verlet-old-velocity-kept", [=, &b] { b.verlet(b.t == 0 ? b.a() : b.old, half, half, half); }},
        {"verlet-half-step-velocity", [&b] { b.kick_drift_kick(b.a()); }},
        {"verlet-half-step-velocity-kept", [&b] { b.kick_drift_kick(b.t == 0 ? b.a() : b.old); }},
        {"rk4-euler-velocity", [=, &b] {
            const T v = b.v + (b.a() * b.h);
            b.runge_kutta(classic, classic, simpson);
            b.v = v; }},
        {"stormer", [=, &b] {
            const T before = b.t == 0 ? b.x - (b.v * b.h) + (half * b.a() * b.h * b.h) : b.old;
            b.old = b.x;
            b.x = (2 * b.x) - before + (b.a() * b.h * b.h); }},
    };
    // clang-format on
}

template <class T>
void simulate(const std::vector<std::string>& words, Options options) {
    const auto k = static_cast<T>(options["k"]);
    const std::map<std::string, Body<T>> problems{
        {"spring", {[k](T, T x, T) { return -k * x; }, 80}},
        {"driven", {[](T t, T x, T) { return std::cos(2 * t) - (3 * std::sin(x)); }, 1, 0.5}},
        {"duffing",
         {[](T t, T x, T v) { return x - (x * x * x) - (T(0.3) * v) + (std::cos(T(1.2) * t) / 2); }, 1}},
    };
    Body<T> body = problems.at(words[0]);
    body.h = static_cast<T>(std::stod(words[3]));
    body.v += static_cast<T>(options["v0"]);
    const std::function<void()> update = updates(body).at(words[1]);
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::normal_distribution<double> noise;

    const bool velocities = options["velocities"] != 0;
    std::cout << (velocities ? "time,x,v\n" : "time,x\n")
              << std::setprecision(static_cast<int>(options["digits"]))
              << (options["fixed"] != 0 ? std::fixed : std::defaultfloat);
    for (int i = 0; i <= std::stoi(words[4]); ++i) {
        if (i % static_cast<int>(options["every"]) == 0) {
            std::cout << body.t << ',' << body.x + (options["noise"] * noise(random));
            velocities ? std::cout << ',' << body.v << '\n' : std::cout << '\n';
        }
        update();
        body.v *= static_cast<T>(options["damping"]);
        body.t += body.h;
    }
}

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape)
    const std::vector<std::string> words(argv + 1, argv + argc);
    Options options{{"k", 40}, {"digits", 6}, {"fixed", 1}, {"every", 1}, {"velocities", 1}, {"damping", 1}};
    for (std::size_t i = 5; i < words.size(); ++i) {
        const std::size_t equals = words[i].find('=');
        options[words[i].substr(0, equals)] = std::stod(words[i].substr(equals + 1));
    }
    words.at(2) == "float" ? simulate<float>(words, options) : simulate<double>(words, options);
}
