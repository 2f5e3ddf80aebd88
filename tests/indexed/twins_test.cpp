// A random indexed model agrees with the same model written out scalar by scalar.
#include "simulation/trial.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <random>

namespace stepwell::engine::trial {
namespace {

/// The values of i, j, k and l.
using Indices = std::array<int, 4>;

template <class Result>
struct Twofold {
    std::string indexed;
    std::function<Result(const Indices&)> written;
};
using Term = Twofold<std::string>;
using Whole = Twofold<int>;

/// The states are s, u[1..n], w[0..rows-1, 1..columns] and the vectors r[1..bodies], which have a velocity.
class Twins {
public:
    explicit Twins(unsigned seed) : dice_(seed) {
        const bool large = seed % 8 == 0; // enough for boundaries to be split off
        n_ = large && seed % 16 == 0 ? 257 + roll(20) : 1 + roll(20);
        rows_ = large && seed % 16 != 0 ? 9 : 1 + roll(3);
        columns_ = rows_ == 9 ? 30 : 1 + roll(4);
        for (int& outside : outsides_)
            outside = roll(4);
        indexed = fmt::format("[parameters]\nN = {}\n[data.link]\n", n_);
        for (int k = 0; k < links; ++k)
            ends_[0].push_back(1 + roll(n_)), ends_[1].push_back(1 + roll(n_));
        indexed +=
            fmt::format("from = [{}]\nto = [{}]\n", fmt::join(ends_[0], ", "), fmt::join(ends_[1], ", "));
        add_states(large ? 2 : 3);
    }

    std::string indexed;
    std::string written;

private:
    static constexpr int links = 7;
    static constexpr int bodies = 3;

    int roll(int sides) { return static_cast<int>(dice_() % static_cast<unsigned>(sides)); }
    static std::string letter(int index) { return {"ijkl"[index]}; }

    void add_states(int depth) {
        constexpr std::array outsides{"0", "\"hold\"", "\"wrap\"", "\"0.5 + t\""};
        const auto section = [](const std::string& name, const std::string& start, const std::string& rest) {
            return fmt::format("[state.{}]\nstart = \"{}\"\n{}\n", name, start, rest);
        };
        const auto rate = [](const std::string& text) { return "rate = \"" + text + "\""; };
        const Term x = term(depth, 1);
        const Term y = term(1, 1);
        const auto force = [](const std::string& a, const std::string& b) {
            return fmt::format("acceleration = \"[{}, {}]\"", a, b);
        };
        indexed += section("r", "[sin(5*i), cos(7*i)]",
                           force(x.indexed, y.indexed) +
                               "\nvelocity = \"[i/7, -i/9]\"\nfor = \"i in 1..3\"\noutside = \"wrap\"");
        for (int i = 1; i <= bodies; ++i) {
            written += section(fmt::format("r{}", i), fmt::format("[sin(5*{0}), cos(7*{0})]", i),
                               force(x.written({i}), y.written({i})) +
                                   fmt::format("\nvelocity = \"[{0}/7, -{0}/9]\"", i));
        }
        const Term s = term(depth, 0);
        indexed += section("s", "0.3", rate(s.indexed));
        written += section("s", "0.3", rate(s.written({})));
        const Term u = term(depth, 1);
        indexed += section("u", "sin(i*i)",
                           rate(u.indexed) + "\nfor = \"i in 1..N\"\noutside = " + outsides.at(outsides_[0]));
        for (int i = 1; i <= n_; ++i)
            written += section(fmt::format("u{}", i), fmt::format("sin({})", i * i), rate(u.written({i})));
        const Term w = term(depth, 2);
        indexed += section("w", "cos(31*i + j + 0.1)",
                           rate(w.indexed) + fmt::format("\nfor = \"i in 0..{}, j in 1..{}\"\noutside = {}",
                                                         rows_ - 1, columns_, outsides.at(outsides_[1])));
        for (int i = 0; i < rows_; ++i)
            for (int j = 1; j <= columns_; ++j)
                written += section(fmt::format("w{}_{}", i, j), fmt::format("cos({} + 0.1)", (31 * i) + j),
                                   rate(w.written({i, j})));
    }

    static int wrapped(int index, int first, int count) {
        return first + ((((index - first) % count) + count) % count);
    }
    static int brought_in(int index, int first, int count, int outside) {
        return outside == 1   ? std::clamp(index, first, first + count - 1)
               : outside == 2 ? wrapped(index, first, count)
                              : index;
    }

    /// With `open` indices to choose from.
    Whole whole(int open) {
        const int shift = roll(5) - 2;
        if (open == 0)
            return {std::to_string(shift), [=](const Indices&) { return shift; }};
        const int a = roll(2) == 0 ? open - 1 : roll(open);
        const int b = roll(open);
        switch (roll(8)) {
        case 0: return {letter(a) + " - " + letter(b), [=](const Indices& at) { return at[a] - at[b]; }};
        case 1: return {"N + 1 - " + letter(a), [=, n = n_](const Indices& at) { return n + 1 - at[a]; }};
        case 2: return end_of_link(roll(2), a);
        default:
            return {fmt::format("{} + {}", letter(a), shift),
                    [=](const Indices& at) { return at[a] + shift; }};
        }
    }

    Whole end_of_link(int end, int index) {
        return {
            fmt::format("link.{}[1 + mod({} - 1, 7)]", end == 0 ? "from" : "to", letter(index)),
            [=, ends = ends_.at(end)](const Indices& at) { return ends[wrapped(at[index], 1, links) - 1]; }};
    }

    Whole condition(int open) {
        const Whole a = whole(open);
        const Whole b = whole(roll(2) * open);
        const int kind = roll(4);
        if (kind == 3 && open > 1) {
            const Whole from = end_of_link(0, open - 1);
            const Whole to = end_of_link(1, open - 1);
            return {fmt::format("{} == i or {} == i", from.indexed, to.indexed),
                    [=](const Indices& at) { return from.written(at) == at[0] || to.written(at) == at[0]; }};
        }
        return {a.indexed + std::array{" == ", " != ", " < ", " < "}.at(kind) + b.indexed,
                [=](const Indices& at) {
                    return kind < 2 ? (a.written(at) == b.written(at)) == (kind == 0)
                                    : a.written(at) < b.written(at);
                }};
    }

    Term leaf(int open) {
        const Whole a = whole(open);
        const Whole b = whole(open);
        const auto beyond = [](int outside) { return std::string(outside == 0 ? "0" : "(0.5 + t)"); };
        switch (roll(8)) {
        case 0: return {"s", [](const Indices&) { return "s"; }};
        case 1:
            return {"((" + a.indexed + ") / 97)",
                    [=](const Indices& at) { return fmt::format("({} / 97)", a.written(at)); }};
        case 2: {
            const std::string prime = roll(2) == 0 ? "" : "'";
            const char axis = "xy"[roll(2)];
            return {fmt::format("r{}[{}].{}", prime, a.indexed, axis), [=](const Indices& at) {
                        return fmt::format("r{}{}.{}", wrapped(a.written(at), 1, bodies), prime, axis);
                    }};
        }
        case 3:
        case 4:
            return {fmt::format("w[{}, {}]", a.indexed, b.indexed), [=, this](const Indices& at) {
                        const int i = brought_in(a.written(at), 0, rows_, outsides_[1]);
                        const int j = brought_in(b.written(at), 1, columns_, outsides_[1]);
                        return i >= 0 && i < rows_ && j >= 1 && j <= columns_ ? fmt::format("w{}_{}", i, j)
                                                                              : beyond(outsides_[1]);
                    }};
        default:
            return {"u[" + a.indexed + "]", [=, this](const Indices& at) {
                        const int i = brought_in(a.written(at), 1, n_, outsides_[0]);
                        return i >= 1 && i <= n_ ? fmt::format("u{}", i) : beyond(outsides_[0]);
                    }};
        }
    }

    Term reduction(int depth, int open) {
        const int kind = roll(5);
        const std::string name = std::array{"min", "max", "mean", "sum", "sum"}.at(kind);
        const int shape = open == 0 ? roll(2) : roll(4); // of the range
        const int count = open < 2 && n_ < 30 ? 1 + roll(18) : 1 + roll(4);
        const std::string range =
            std::array<std::string, 4>{"link", fmt::format("1..{}", count), "i - 1..i + 1", "i..4"}.at(shape);
        const Whole filter =
            kind < 3 || roll(3) == 0 ? Whole{"", [](const Indices&) { return 1; }} : condition(open + 1);
        const Term each = term(depth - 1, open + 1);
        const bool may_be_empty = shape == 3 && kind < 3;
        const std::string own = fmt::format("{}({} for {} in {}{}{})", name, each.indexed, letter(open),
                                            range, filter.indexed.empty() ? "" : " if ", filter.indexed);
        return {may_be_empty ? "if(i > 4, 0, " + own + ")" : own, [=](Indices at) {
                    const int i = at[0];
                    const int last = std::array{links, count, i + 1, 4}.at(shape);
                    std::vector<std::string> terms;
                    for (at[open] = std::array{1, 1, i - 1, i}.at(shape); at[open] <= last; ++at[open])
                        if (filter.written(at) != 0)
                            terms.push_back(each.written(at));
                    if (terms.size() < 2)
                        return terms.empty() ? "0" : terms[0];
                    if (kind < 2)
                        return fmt::format("{}({})", name, fmt::join(terms, ", "));
                    return fmt::format("(({}) / {})", fmt::join(terms, " + "), kind == 2 ? terms.size() : 1);
                }};
    }

    Term term(int depth, int open) {
        if (depth == 0)
            return leaf(open);
        const int kind = roll(10);
        if (kind > 6 && open < 4)
            return reduction(depth, open);
        const Term a = term(depth - 1, open);
        const Term b = term(depth - 1, open);
        if (kind == 6) {
            const Whole test = condition(open);
            return {fmt::format("if({}, {}, {})", test.indexed, a.indexed, b.indexed),
                    [=](const Indices& at) { return (test.written(at) != 0 ? a : b).written(at); }};
        }
        const char* form =
            std::array{
                "({} + {})",           "({} - {})", "({} * {})", "sin({} + 2*t*{})", "(abs({} - 0.123) * {})",
                "({} / (2 + cos({})))"}
                .at(kind % 6);
        return {fmt::format(fmt::runtime(form), a.indexed, b.indexed), [=](const Indices& at) {
                    return fmt::format(fmt::runtime(form), a.written(at), b.written(at));
                }};
    }

    std::mt19937 dice_;
    int n_ = 0;
    int rows_ = 0;
    int columns_ = 0;
    std::array<int, 2> outsides_{};
    std::array<std::vector<int>, 2> ends_;
};

void expect_close(const std::vector<double>& got, const std::vector<double>& wanted, double tolerance,
                  const char* what) {
    ASSERT_EQ(got.size(), wanted.size()) << what;
    for (std::size_t i = 0; i < got.size(); ++i)
        ASSERT_NEAR(got[i], wanted[i], tolerance * (1 + std::abs(wanted[i]))) << what << ", entry " << i;
}

std::vector<double> dense_jacobian(Simulation& run) {
    const std::size_t n = run.state().size();
    std::vector<double> matrix(n * n);
    for (const auto& [row, column, value] : run.jacobian())
        matrix[(row * n) + column] = value;
    return matrix;
}

TEST(Twins, AgreeInTheirRatesTheirJacobiansAndTheirRuns) {
    for (unsigned seed = 0; seed < 48 && !HasFailure(); ++seed) {
        const Twins twins(seed);
        SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, twins.indexed));
        const auto loops = compile(model::load_text(twins.indexed));
        const auto scalars = compile(model::load_text(twins.written));
        // Error control locks the switches, and a fixed step samples them.
        for (const Settings& settings : {fixed("rk4", 0.02, 0.01), controlled("dopri5", 0.02)}) {
            Simulation indexed(loops, settings);
            Simulation written(scalars, settings);
            const std::vector<double> start = written.state();
            expect_close(indexed.state(), start, 1e-15, "start");
            expect_close(indexed.rates(0.4, start), written.rates(0.4, start), 1e-12, "rates");
            indexed.step(UINT64_MAX);
            written.step(UINT64_MAX);
            ASSERT_EQ(indexed.status(), written.status()) << indexed.message() << written.message();
            if (written.status() != RunStatus::ok)
                continue;
            expect_close(indexed.state(), written.state(), 1e-8, "end");
            expect_close(dense_jacobian(indexed), dense_jacobian(written), 1e-6, "Jacobian");
        }
    }
}

} // namespace
} // namespace stepwell::engine::trial
