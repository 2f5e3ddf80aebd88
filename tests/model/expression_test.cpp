// The expression language, its graph and its derivatives.
#include "support.hpp"

#include <cmath>
#include <numbers>

namespace stepwell::model {
namespace {

TEST(Expression, FollowsPrecedence) {
    EXPECT_EQ(value_of("-x^2"), -9);
    EXPECT_EQ(value_of("2^x^2"), 512);
    EXPECT_EQ(value_of("2**-x'"), 4);
    EXPECT_EQ(value_of("12 / x * 2"), 8);
    EXPECT_EQ(value_of("1 - x - 2"), -4);
    EXPECT_EQ(value_of("1/2"), 0.5);
    EXPECT_EQ(value_of("if(x > 5 and x > 6 or not x == 4, 1, 2)"), 1);
    EXPECT_EQ(value_of("if(x <= 3 and x >= 3 and x != 2 and not x < 3, 1, 2)"), 1);
}

TEST(Expression, HasVectors) {
    EXPECT_THAT(values_of("2 * r - [1, x] / 2"), ElementsAre(5.5, 6.5));
    EXPECT_EQ(value_of("norm(r) + r.y"), 9);
    EXPECT_EQ(value_of("dot(r, [1, 2])"), 11);
    EXPECT_EQ(value_of("cross(r, [1, 2])"), 2);
    EXPECT_THAT(values_of("cross([1, 2, x], [4, 5, 6])"), ElementsAre(-3, 6, -3));
    EXPECT_THAT(values_of("if(x < 0, r, -r)"), ElementsAre(-3, -4));
}

TEST(Expression, FunctionsAgreeWithTheCLibrary) {
    const std::vector<std::pair<std::string, double>> cases{
        {"sqrt(x)", std::sqrt(3.0)},
        {"exp(x)", std::exp(3.0)},
        {"log(x)", std::log(3.0)},
        {"sin(x)", std::sin(3.0)},
        {"cos(x)", std::cos(3.0)},
        {"tan(x)", std::tan(3.0)},
        {"asin(x/4)", std::asin(0.75)},
        {"acos(x/4)", std::acos(0.75)},
        {"atan(x)", std::atan(3.0)},
        {"sinh(x)", std::sinh(3.0)},
        {"cosh(x)", std::cosh(3.0)},
        {"tanh(x)", std::tanh(3.0)},
        {"asinh(x)", std::asinh(3.0)},
        {"acosh(x)", std::acosh(3.0)},
        {"atanh(x/4)", std::atanh(0.75)},
        {"atan2(x, x')", std::atan2(3.0, -2.0)},
        {"x^0.3", std::pow(3.0, 0.3)},
        {"x^-2.5", std::pow(3.0, -2.5)},
        {"x^(1/3)", std::cbrt(3.0)},
        {"x'^7", -128},
        {"x'^33", -8589934592.0},
        {"x^0", 1},
        {"pi", std::numbers::pi},
        {"mod(x', 3)", 1},
        {"mod(x, x')", -1},
        {"floor(x'/3)", -1},
        {"sign(x - 3)", 0},
        {"sign(x')", -1},
        {"abs(x')", 2},
        {"min(x, 1, x')", -2},
        {"max(x, 1)", 3},
        {"clamp(x, 0, 2)", 2},
        {"clamp(x', 0, 2)", 0},
        {"sin(30[deg])", 0.5},
    };
    for (const auto& [text, expected] : cases)
        EXPECT_DOUBLE_EQ(value_of(text), expected) << text;
}

TEST(Expression, KeepsNanButForTheBranchNotTaken) {
    for (const char* text : {"min(sqrt(x'), 1)", "min(1, sqrt(x'))", "max(sqrt(x'), 1)", "max(1, sqrt(x'))",
                             "clamp(sqrt(x'), 0, 1)", "sign(sqrt(x'))", "0 * sqrt(x')"}) {
        EXPECT_TRUE(std::isnan(value_of(text))) << text;
    }
    EXPECT_EQ(value_of("if(x' > 0, sqrt(x'), 7)"), 7);
}

TEST(Expression, ReadsTypographicCharacters) {
    EXPECT_EQ(value_of("−x² × 2 ÷ 3 + x′·x’"), -2);
    EXPECT_DOUBLE_EQ(value_of("cos(60°)\u00A0+\u200Bx⁻¹ + π"), 0.5 + (1.0 / 3) + std::numbers::pi);
    EXPECT_EQ(value_of("if(x ≥ 3 and x ≠ 2, 1e–1, 0)"), 0.1);
}

TEST(Expression, MistakesNameTheCauseAndTheFix) {
    const std::vector<Refused> cases{
        {"2x", "to multiply, write 2 *"},
        {"x r", "missing operator before 'r'"},
        {"2(x + 1)", "to multiply, write *"},
        {"x(2)", "is a state, not a function"},
        {"xr", "write x * r"},
        {"0,5 * x", "decimal point"},
        {"x * (0,5)", "decimal point"},
        {"sin(0,5)", "decimal comma"},
        {"1 000", "two numbers in a row"},
        {"(x, 1)", "square brackets"},
        {"0 < x < 1", "don't chain"},
        {"x + (x > 1)", "a condition, expected a number"},
        {"if(x, 1, 2)", "expected a condition"},
        {"x > 1", "output it is a condition"},
        {"r * r", "dot(a, b)"},
        {"1 / r", "divide by a vector"},
        {"r + 1", "a scalar, expected a vector of 2"},
        {"r^2", "norm(v)^n"},
        {"r[0]", "has no indices"},
        {"r.z", "no .z"},
        {"x.y", "a scalar"},
        {"r'", "no velocity"},
        {"x''", "acceleration can't be read"},
        {"[1, 2, 3, 4]", "2 or 3"},
        {"sqtr(x)", "did you mean 'sqrt'"},
        {"ln(x)", "write log(x)"},
        {"X", "did you mean 'x'"},
        {"sin", "is a function"},
        {"x && x", "write 'and'"},
        {"(x", "expected ')'"},
        {"", "expected a value"},
        {"1e999", "a double can hold"},
        {"x * 2[m]", "plain numbers"},
        {"clamp(x, 2, 1)", "wrong way round"},
        {"touching(x)", "[[contact]]"},
        {"atan2(x)", "takes 2 arguments"},
    };
    for (const auto& [input, message] : cases) {
        EXPECT_THAT(refusal(with_output(input)), testing::AllOf(StartsWith("s.toml:5:"), HasSubstr(message)))
            << input;
    }
}

TEST(Graph, SharesEqualNodesAndFoldsConstants) {
    Graph graph;
    const NodeId a = graph.input(Op::state, 0);
    const NodeId b = graph.input(Op::state, 1);
    EXPECT_EQ(graph.add(a, b), graph.add(b, a));
    EXPECT_NE(graph.subtract(a, b), graph.subtract(b, a));
    EXPECT_EQ(graph.power(graph.subtract(a, b), graph.constant(2)),
              graph.power(graph.subtract(b, a), graph.constant(2)));
    EXPECT_EQ(graph.multiply(graph.constant(1), graph.negate(graph.negate(a))), a);
    EXPECT_TRUE(graph.is_constant(graph.apply(Op::pow, graph.constant(2), graph.constant(3)), 8));
}

/// The dense gradient of an expression in (x, x', r.x, r.y).
std::vector<double> gradient_of(const std::string& expression, const std::vector<double>& state,
                                double* value = nullptr) {
    const auto model = load_text(with_output(expression));
    Graph graph = model->graph;
    const std::vector<NodeId>& output = model->definitions.back().value.nodes;
    const std::vector inputs{graph.input(Op::state, 0), graph.input(Op::state, 1), graph.input(Op::state, 2),
                             graph.input(Op::state, 3)};
    std::vector<double> gradient(4);
    for (const Partial& partial : differentiate(graph, output, inputs))
        gradient[partial.column] = evaluate(graph, {&partial.node, 1}, {.state = state})[0];
    if (value != nullptr)
        *value = evaluate(graph, output, {.state = state})[0];
    return gradient;
}

TEST(Differentiate, AgreesWithCentralDifferences) {
    const std::vector<double> state{0.4, 1.7, -0.3, 0.8};
    for (const char* text :
         {"x * x' / r.x - r.y", "sqrt(x) * exp(x') + log(x * x')", "sin(x) * cos(x') * tan(r.x)",
          "asin(x) + acos(r.x) * atan(x')", "sinh(x) * cosh(x') / tanh(r.y)",
          "asinh(x) * acosh(x') * atanh(r.x)", "x^x' + x'^0.3 + x^(1/3) + x^-3", "atan2(x, r.x)",
          "abs(r.x) * sign(x) * mod(x', x)", "min(x, x')^2 * clamp(r.y, 0, x)",
          "norm(r)^3 * cross(r, [x, x'])", "if(x < 1, x * x, -x')"}) {
        const std::vector<double> gradient = gradient_of(text, state);
        for (std::size_t i = 0; i < state.size(); ++i) {
            const auto moved = [&](double by) {
                std::vector<double> other = state;
                other[i] += by;
                double value = 0;
                gradient_of(text, other, &value);
                return value;
            };
            EXPECT_NEAR(gradient[i], (moved(1e-6) - moved(-1e-6)) / 2e-6, 1e-6) << text << " by " << i;
        }
    }
}

TEST(Differentiate, IsFiniteAtAZeroVectorAndBesideABadBranch) {
    EXPECT_THAT(gradient_of("norm(r) * r.y + dot(r, r)^0.7 + dot(r, r)^0.2", {0, 0, 0, 0}),
                ElementsAre(0, 0, 0, 0));
    EXPECT_THAT(gradient_of("if(x > 0, log(x) / x', 3 * x)", {-1, 0, 0, 0}), ElementsAre(3, 0, 0, 0));
}

TEST(Differentiate, AddsNodesInProportionToALongSum) {
    Graph graph;
    std::vector<NodeId> inputs;
    NodeId sum = graph.constant(0);
    for (std::size_t i = 0; i < 20'000; ++i) {
        inputs.push_back(graph.input(Op::state, i));
        sum = graph.subtract(sum, graph.apply(Op::sin, inputs.back()));
    }
    const std::size_t before = graph.size();
    EXPECT_EQ(differentiate(graph, {&sum, 1}, inputs).size(), inputs.size());
    EXPECT_LT(graph.size(), 2 * before);
}

} // namespace
} // namespace stepwell::model
