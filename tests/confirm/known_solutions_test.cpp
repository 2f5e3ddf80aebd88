// Random models with closed-form solutions, on default settings: no digit is wrong, and no bound too small.
#include "analysis/reference/confirm.hpp"
#include "confirm/digits.hpp"
#include "model/load/load.hpp"
#include "report/confirmed.hpp"

#include <fmt/format.h>

#include <functional>
#include <numbers>
#include <random>

namespace stepwell::test {
namespace {

using Long = long double;
constexpr Long pi = std::numbers::pi_v<Long>;

class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_(seed) {}

    double between(double low, double high) {
        return low + ((high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53);
    }
    double decades(double low, double high) { return std::pow(10.0, between(low, high)); }
    bool coin() { return between(0, 1) < 0.5; }

private:
    std::mt19937_64 engine_;
};

/// Its text may read the sizes S and Z, the time scale T, and the time since the start in those, u.
struct Drawn {
    std::string states;
    double length = 1; ///< in u
    /// Each column at u, over its size (a velocity's, over that per T). NaN for one that has no closed form.
    std::function<std::vector<Long>(Long u)> truth;
    std::string sizes = "S"; ///< a letter for each column; v is S / T
};

std::string first_order(double start, const std::string& rate) {
    return fmt::format("[state.y]\nstart = 'S * {}'\nrate = '({}) / T'\n", start, rate);
}

Drawn exponential(Dice& dice) {
    const double k = dice.between(-300, 100);
    return {first_order(1, fmt::format("{} * y", k)), 1,
            [=](Long u) { return std::vector{std::exp(k * u)}; }};
}

/// Down to 1e-200 and back.
Drawn dip(Dice& dice) {
    const double depth = dice.between(1, 460);
    return {first_order(1, fmt::format("2 * {} * (u - 1) * y", depth)), dice.between(1.9, 2.05),
            [=](Long u) { return std::vector{std::exp(depth * u * (u - 2))}; }};
}

Drawn gaussian_pulse(Dice& dice) {
    const double width = dice.decades(-7, -2);
    const double centre = dice.between(0.1, 0.9);
    const double k = dice.between(0, 3);
    const double start = dice.coin() ? 0 : 1;
    return {
        first_order(start, fmt::format("-{0} * y + S / {2} * exp(-((u - {1}) / {2})^2)", k, centre, width)),
        1, [=](Long u) {
            const Long area = std::sqrt(pi) * std::exp(Long{k} * k * width * width / 4);
            return std::vector{(start * std::exp(-k * u)) + (area * std::exp(-k * (u - centre)))};
        }};
}

Drawn other_pulse(Dice& dice) {
    const double width = dice.decades(-7, -2);
    const double centre = dice.between(0.3, 0.7);
    const std::string z = fmt::format("((u - {}) / {})", centre, width);
    const auto pulse = [&](const std::string& shape, Long (*area)(Long)) -> Drawn {
        return {first_order(1, fmt::format("S / {} * {}", width, shape)), 1, [=](Long u) {
                    return std::vector{1 + area((u - centre) / width) - area(-Long{centre} / width)};
                }};
    };
    const double kind = dice.between(0, 3);
    if (kind < 1)
        return pulse(fmt::format("1 / (1 + {}^2)", z), [](Long x) { return std::atan(x); });
    if (kind < 2) {
        return pulse(fmt::format("(tanh({0} + 2) - tanh({0} - 2))", z),
                     [](Long x) { return std::copysign(4.0L, x); });
    }
    return pulse(fmt::format("1 / (1 + {}^2)^1.5", z), [](Long x) { return x / std::sqrt(1 + (x * x)); });
}

/// A hill in the state that is higher than the body can climb, or lower.
Drawn barrier(Dice& dice) {
    const double width = dice.decades(-6, -2);
    const double height = dice.coin() ? dice.between(0.6, 5) : dice.between(0.05, 0.4);
    return {fmt::format("[state.x]\nstart = '-S'\nvelocity = 'S / T'\n"
                        "acceleration = '2 * {0} * x / ({1} * T)^2 * exp(-(x / ({1} * S))^2)'\n",
                        height, width),
            dice.between(1.5, 5),
            [=](Long /*u*/) { return std::vector<Long>{std::nanl(""), height > 0.5 ? -1.0L : 1.0L}; }, "Sv"};
}

Drawn stiff(Dice& dice) {
    const double lambda = dice.decades(2, 9);
    const double start = dice.coin() ? 0 : dice.between(-2, 2);
    return {first_order(start, fmt::format("-{} * (y - S * cos(u)) - S * sin(u)", lambda)),
            dice.between(1, 12),
            [=](Long u) { return std::vector{std::cos(u) + ((Long{start} - 1) * std::exp(-lambda * u))}; }};
}

/// About zero or an offset, where its velocity may die down to rounding noise.
Drawn oscillator(Dice& dice) {
    const double rest = dice.coin() ? 0 : dice.between(-3, 3);
    const double damping = dice.coin() ? 0 : dice.between(0, 0.9);
    return {
        fmt::format("[state.x]\nstart = 'S * 4'\nacceleration = \"-(x - {} * S) / T^2 - 2 * {} * x' / T\"\n",
                    rest, damping),
        dice.between(1, 100),
        [=](Long u) {
            const Long w = std::sqrt(1 - (Long{damping} * damping));
            const Long size = (4 - Long{rest}) * std::exp(-damping * u);
            return std::vector{rest + (size * (std::cos(w * u) + (damping / w * std::sin(w * u)))),
                               -size * std::sin(w * u) / w};
        },
        "Sv"};
}

Drawn power_from_zero(Dice& dice) {
    const double power = dice.between(1.2, 12);
    return {first_order(0, fmt::format("S * {0} * u^({0} - 1)", power)), dice.between(0.5, 3),
            [=](Long u) { return std::vector{std::pow(u, Long{power})}; }};
}

/// Two variables whose sizes have nothing to do with each other.
Drawn decay_chain(Dice& dice) {
    const double first = dice.decades(-1, 2);
    const double second = first * dice.decades(0.3, 5);
    return {first_order(1, fmt::format("-{} * y", first)) +
                fmt::format("[state.z]\nstart = 0\nrate = '({} * y / S * Z - {} * z) / T'\n", first, second),
            1,
            [=](Long u) {
                const Long parent = std::exp(-first * u);
                return std::vector{parent, first * (parent - std::exp(-second * u)) / (Long{second} - first)};
            },
            "SZ"};
}

/// It comes so close to 1 that double precision may lose it, and then returns.
Drawn logistic_and_back(Dice& dice) {
    const double depth = dice.between(1, 60);
    return {first_order(0.5, fmt::format("2 * {} * (1 - u) * y * (1 - y / S)", depth)),
            dice.between(1.95, 2.05),
            [=](Long u) { return std::vector{1 / (1 + std::exp(depth * u * (u - 2)))}; }};
}

Drawn square_wave(Dice& dice) {
    const double duty = dice.decades(-5, -0.2);
    return {first_order(0, fmt::format("if(mod(u, 1) < {}, S, 0)", duty)),
            std::floor(dice.between(1, 20)) + 0.8, [=](Long u) { return std::vector{duty * std::ceil(u)}; }};
}

/// From its far point.
Drawn orbit(Dice& dice) {
    const double speed = dice.decades(-1.5, 0);
    return {fmt::format("[state.r]\nstart = ['S', 0]\nvelocity = [0, '{} * S / T']\n"
                        "acceleration = '-r / norm(r / S)^3 / T^2'\n",
                        speed),
            dice.between(1, 20),
            [=](Long u) {
                const Long e = 1 - (Long{speed} * speed);
                const Long a = 1 / (1 + e);
                const Long n = std::pow(a, -1.5L);
                Long low = (n * u) - 1; // Kepler's equation from the far point: E + e sin E = n u
                for (Long width = 1; width > 1e-21L; width /= 2)
                    low += low + width + (e * std::sin(low + width)) < n * u ? width : 0;
                const Long b = a * std::sqrt((1 - e) * (1 + e));
                const Long turn = n / (1 + (e * std::cos(low)));
                return std::vector{a * (std::cos(low) + e), b * std::sin(low), -a * std::sin(low) * turn,
                                   b * std::cos(low) * turn};
            },
            "SSvv"};
}

struct Family {
    const char* name;
    Drawn (*draw)(Dice&);
    int most_unknown_percent = 0; ///< of the values
};

struct Counts {
    int values = 0;
    int unknown = 0;
    int six_digits = 0;
};

void check_one(const Family& family, std::uint64_t seed, Counts& counts) {
    Dice dice(seed);
    const Drawn drawn = family.draw(dice);
    const double size = dice.decades(-30, 30);
    const double other_size = dice.decades(-30, 30);
    const double time_scale = dice.decades(-12, 12);
    const double start = dice.coin() ? 0 : time_scale * dice.decades(-1, 3);
    const std::string text =
        fmt::format("[parameters]\nS = {:.17e}\nZ = {:.17e}\nT = {:.17e}\n[define]\nu = '(t - {}) / T'\n{}",
                    size, other_size, time_scale, start, drawn.states);
    SCOPED_TRACE(fmt::format("{}[run]\nstart = {}\nduration = {}\n", text, start, drawn.length * time_scale));
    const auto model = model::load_text(text);
    const analysis::RunToConfirm run{{model, engine::compile(model), {}},
                                     {.start = start, .duration = drawn.length * time_scale}};
    const analysis::Confirmation found = analysis::choose_tolerance({&run, 1}, 1, [](double) {}).runs.front();
    if (found.status !=
        engine::RunStatus::ok) { // rounding alone can carry the logistic past 1, and so to a pole
        ++counts.values;
        ++counts.unknown;
        EXPECT_TRUE(family.most_unknown_percent > 0 && found.trusted_until);
        return;
    }

    const std::vector<Long> truths = drawn.truth((Long{found.end.t.value} - start) / time_scale);
    for (std::size_t i = 0; i < truths.size(); ++i) {
        const char unit = drawn.sizes.at(i);
        const Long truth = truths[i] * (unit == 'Z' ? other_size : size) / (unit == 'v' ? time_scale : 1);
        const analysis::Bounded& value = found.end.columns[i];
        if (std::isnan(truth))
            continue;
        const std::string printed = report::right_digits_text(value, 10);
        EXPECT_TRUE(has_no_wrong_digit(printed, truth));
        EXPECT_FALSE(std::abs(value.value - truth) > value.error)
            << value.value << " is off by " << value.value - truth << ", not " << value.error;
        EXPECT_TRUE(printed != "unknown" || family.most_unknown_percent > 0);
        ++counts.values;
        counts.unknown += printed == "unknown" ? 1 : 0;
        counts.six_digits += analysis::right_digits(value, 10) >= 6 ? 1 : 0;
    }
}

class KnownSolutions : public testing::TestWithParam<Family> {};

TEST_P(KnownSolutions, HaveNoWrongDigitAndNoBoundTooSmall) {
    constexpr int models = 250;
    Counts counts;
    for (int seed = 0; seed < models; ++seed)
        check_one(GetParam(), static_cast<std::uint64_t>(seed), counts);
    fmt::print("{}: {} models, {} values, {} to six digits or more, {} unknown\n", GetParam().name, models,
               counts.values, counts.six_digits, counts.unknown);
    EXPECT_LE(100 * counts.unknown, GetParam().most_unknown_percent * counts.values);
}

// Past a depth of 36, 1 - y is below a double's rounding; a digit with a margin for error needs one under 30.
INSTANTIATE_TEST_SUITE_P(Families, KnownSolutions,
                         testing::Values(Family{"exponential", exponential}, Family{"dip", dip},
                                         Family{"gaussian_pulse", gaussian_pulse},
                                         Family{"other_pulse", other_pulse}, Family{"barrier", barrier},
                                         Family{"stiff", stiff}, Family{"oscillator", oscillator},
                                         Family{"power_from_zero", power_from_zero},
                                         Family{"decay_chain", decay_chain},
                                         Family{"logistic_and_back", logistic_and_back, 70},
                                         Family{"square_wave", square_wave}, Family{"orbit", orbit}),
                         [](const auto& entry) { return entry.param.name; });

} // namespace
} // namespace stepwell::test
