// Prints where each of the library's methods leaves a nonlinear oscillator, to the bit.
#include <stepwell/catalogue.hpp>
#include <stepwell/ensemble.hpp>
#include <stepwell/implicit.hpp>

#include <array>
#include <cstdio>

namespace {

constexpr auto double_well = [](const auto& /*t*/, const auto& x) { return x - x * x * x; };

template <class Real>
void print(std::string_view name, const char* how, Real x, Real v, std::uint64_t evaluations) {
    std::printf("%.*s %s %s %a %a %llu\n", static_cast<int>(name.size()), name.data(),
                sizeof(Real) == sizeof(float) ? "float" : "double", how, double{x}, double{v},
                static_cast<unsigned long long>(evaluations));
}

template <class Real>
void run_alone(auto method, std::string_view name) {
    for (const bool fixed : {true, false}) {
        Real x = 1.5;
        Real v = 0.25;
        const auto outcome =
            stepwell::integrate(method, double_well, x, v, {.to = 20, .step = 0.03, .fixed = fixed});
        print(name, fixed ? "fixed" : "default", x, v, outcome.evaluations);
    }
}

template <class Real>
void run_in_packs(auto method, std::string_view name) {
    std::array<Real, 5> x{1.5, 0.5, 3, -2, 0.125};
    std::array<Real, 5> v{};
    const auto outcome =
        integrate_all(method, double_well, stepwell::Members{x, v}, {.to = 20, .step = 0.03});
    for (std::size_t i = 0; i < x.size(); ++i)
        print(name, "packs", x[i], v[i], outcome.evaluations);
}

} // namespace

int main() {
    stepwell::for_each_method([](auto method, const stepwell::MethodInfo& info) {
        run_alone<float>(method, info.name);
        run_alone<double>(method, info.name);
    });
    run_in_packs<float>(stepwell::verlet, "verlet");
    run_in_packs<float>(stepwell::tsit5, "tsit5");
    run_in_packs<double>(stepwell::dop853, "dop853");
}
