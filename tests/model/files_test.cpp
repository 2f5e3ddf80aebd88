// Files as people save and type them, and the limits on their size.
#include "support.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

namespace stepwell::model {
namespace {

const std::string clean_file =
    "title = \"Café 🚀\"\n[parameters]\nk = \"4 N/m\" # it's \"stiff\"\nm = \"2 kg\"\nshift = -1\n"
    "[state.x]\nstart = \"3 m\"\nacceleration = \"-k/m * x * shift^2 + x' / 1[s]\"\n";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

TEST(Files, GiveTheCleanResultHoweverTheyAreSaved) {
    const std::string windows = replaced(clean_file, "\n", "\r\n");
    const std::vector<std::string> variants{
        clean_file,
        "\uFEFF" + clean_file,
        windows,
        replaced(clean_file, "\n", "\r"),
        clean_file.substr(0, clean_file.size() - 1),
        as_utf16("\uFEFF" + windows, false),
        as_utf16("\uFEFF" + windows, true),
        as_utf16(clean_file, false),
        replaced(clean_file, " = ", "\u00A0=\u00A0"),
        replaced(clean_file, "-", "−"),
        replaced(replaced(clean_file, "= \"", "= “"), "\"", "”"),
        replaced(clean_file, "\"\n", "”\n"),
        replaced(replaced(clean_file, "'", "’"), "^2", "²"),
        replaced(clean_file, "\"2 kg\"", "‘2 kg’"),
    };
    for (const std::string& variant : variants) {
        const auto model = load_text(variant);
        EXPECT_EQ(model->title, "Café 🚀");
        EXPECT_THAT(rates_at_start(*model), ElementsAre(0, -6));
    }
    const auto old = load_text("title = \x93"
                               "Caf\xE9\x94\nstate.x = { start = \"2 \xB5m\", rate = 0 }");
    EXPECT_EQ(old->title, "Café");
    EXPECT_THAT(at_start(*old, old->states[0].start.nodes), ElementsAre(2e-6));
    EXPECT_EQ(load_text(replaced(clean_file, "Café 🚀", "The “best”, – so far"))->title,
              "The “best”, – so far");
}

TEST(Files, BrokenTomlNamesTheCauseAndTheFix) {
    const std::vector<Refused> cases{
        {"k = 40 N/m", "write k = \"40 N/m\""},
        {"a = -k * x", "write a = \"-k * x\""},
        {"k = 0,5", "decimal point"},
        {"k = .5", "write k = 0.5"},
        {"θ = 1", "in quotes: write \"θ\""},
        {"[state.θ]", "[state.\"θ\"]"},
        {"f(x) = 1", "write \"f(x)\""},
        {"k = 1\nk = 2", "s.toml:2:5: this is defined twice"},
        {"k: 1", "key = value"},
        {"k = True", "lower case"},
        {"k =", "a value is missing"},
        {"k = [1 m, 2 m]", "quotes around quantities"},
        {R"(k = "C:\data")", "backslash"},
        {R"(x = { file = "data\motor.csv" })", "write / in paths"},
        {R"(x = { file = "C:\Users\a.csv" })", "write / in paths"},
        {"k = 'x' + 1'", "double quotes"},
    };
    for (const auto& [input, message] : cases) {
        EXPECT_THAT(refusal(input + "\n"), testing::AllOf(StartsWith("s.toml:"), HasSubstr(message)))
            << input;
    }
}

TEST(Files, MessagesCountCharactersAndHoldNoControlCodes) {
    EXPECT_THAT(refusal(R"(parameters = { "θω" = 1, b = "θω + nope" })"), StartsWith("s.toml:1:36:"));
    EXPECT_THAT(refusal("\"\\u001b[2J\" = 1"),
                testing::AllOf(HasSubstr("\\u001B[2J"), testing::Not(HasSubstr("\x1b"))));
}

TEST(Files, TheMarkStandsUnderItsPlaceAfterWideAndCombiningCharacters) {
    EXPECT_EQ(display_width("a質量e\u0301🚀"), 8U);
    EXPECT_THAT(refusal(R"(parameters."質量" = "nope")"),
                testing::EndsWith("\n" + std::string(25, ' ') + "^"));
}

/// The pattern for i from `first` below `last`, with {0} as i and {1} as i - 1.
std::string repeated(const std::string& pattern, int first, int last) {
    std::string text;
    for (int i = first; i < last; ++i)
        text += fmt::format(fmt::runtime(pattern), i, i - 1);
    return text;
}

TEST(Limits, AreRefused) {
    EXPECT_THAT(refusal(std::string((4 << 20) + 1, '\n')), HasSubstr("limit of 4 MiB"));
    EXPECT_EQ(value_of(std::string(200, '(') + "x" + std::string(200, ')')), 3);
    for (const std::string& deep :
         {with_output(std::string(201, '(') + "x" + std::string(201, ')')),
          with_output(std::string(100'000, '-') + "x"), with_output(repeated("x^", 0, 100'000) + "x"),
          "a = " + std::string(100'000, '['), repeated("a.", 0, 100'000) + "a = 1"}) {
        EXPECT_THAT(refusal(deep), HasSubstr("nested more than 200"));
    }
    const std::string functions = "[define]\n\"f0(a)\" = \"a\"\n";
    EXPECT_THAT(refusal(with_output("f40(x)") + functions +
                        repeated("\"f{0}(a)\" = \"f{1}(a + 1) * f{1}(a)\"\n", 1, 41)),
                HasSubstr("a million operations"));
    EXPECT_THAT(refusal(with_output("f300(x)") + functions + repeated("\"f{0}(a)\" = \"f{1}(a)\"\n", 1, 301)),
                HasSubstr("more than 200 deep"));
    EXPECT_THAT(refusal(repeated("[state.x{0}]\nstart = 0\nacceleration = 0\n", 0, 10'001)),
                HasSubstr("more than 20,000"));
}

TEST(Limits, LongSumsAndChainsLoad) {
    EXPECT_EQ(value_of("0" + repeated(" + abs(x - {0})", 3, 50'003)), 49'999.0 * 50'000 / 2);
    const auto definitions = load_text(with_output("d50000") + "[define]\nd0 = \"x\"\n" +
                                       repeated("d{0} = \"d{1} + 1\"\n", 1, 50'001));
    EXPECT_THAT(at_start(*definitions, definitions->definitions.back().value.nodes), ElementsAre(50'003));
    // Only the last mass has a dimension to give the others.
    const auto chain =
        load_text("parameters.w = \"2 1/s^2\"\n" +
                  repeated("[state.x{1}]\nstart = 0\nacceleration = \"w * (x{0} - x{1})\"\n", 1, 10'000) +
                  "[state.x9999]\nstart = 0\nacceleration = \"1 px/s^2\"");
    EXPECT_EQ(chain->integrated.size(), 20'000U);
    EXPECT_EQ(chain->columns.front().unit.text, "px");
}

} // namespace
} // namespace stepwell::model
