// Files as people save and type them, and the limits on their size.
#include "support.hpp"

#include "model/loader.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <cmath>
#include <fstream>

namespace stepwell::model {
namespace {

const std::string clean_file =
    "title = \"Café 🚀\"\n[parameters]\nk = \"4 N/m\" # it's \"stiff\"\nm = \"2 kg\"\nshift = -1\n"
    "[state.x]\nstart = \"3 m\"\nacceleration = \"-k/m * x * shift^2 + x' / 1[s]\"\n";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string as_utf16(const std::string& text, bool big_endian) {
    std::string bytes;
    const auto put = [&](char32_t unit) {
        bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
        bytes += static_cast<char>(big_endian ? unit : unit >> 8);
    };
    for (std::size_t i = 0; i < text.size(); i += character_at(text, i).size) {
        const char32_t code = character_at(text, i).code;
        if (code > 0xFFFF) {
            put(0xD800 + ((code - 0x10000) >> 10));
        }
        put(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
    }
    return bytes;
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
        {"[state.θ]", "write \"θ\""},
        {"f(x) = 1", "write \"f(x)\""},
        {"k = 1\nk = 2", "'k' is defined twice"},
        {"k: 1", "key = value"},
        {"k = True", "lower case"},
        {"k =", "no value"},
        {"k = [1 m, 2 m]", "quotes around quantities"},
        {R"(k = "C:\data")", "backslash"},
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

std::shared_ptr<const Model> with_csv(const std::string& csv, const std::string& more = "") {
    const std::string text = "state.x = { start = \"0 N s\", rate = \"push(t)\" }\n[table.push]\n"
                             "x = { unit = \"s\", file = \"a.csv\", column = \"t\" }\n"
                             "y = { unit = \"kN\", file = \"a.csv\", column = \"F\"" +
                             more + " }";
    return build_model(text, "s.toml", {}, [&](const std::filesystem::path&) { return csv; });
}

TEST(Tables, InterpolateAndTreatTheOutsideAsAsked) {
    const auto push = [](const std::string& outside, double t) {
        return rates_at_start(
            *load_text("state.x = { start = 0, rate = \"push(t)\" }\n[table.push]\nx.values = [0, 1, 3]\n"
                       "y.values = [2, 6, 1]\noutside = \"" +
                       outside + "\""),
            t)[0];
    };
    EXPECT_THAT((std::vector{push("error", 0), push("error", 0.25), push("error", 2), push("zero", 3)}),
                ElementsAre(2, 3, 3.5, 1));
    EXPECT_THAT((std::vector{push("hold", -1), push("hold", 4), push("zero", -1), push("zero", 4)}),
                ElementsAre(2, 1, 0, 0));
    EXPECT_TRUE(std::isnan(push("error", 3.001)));
    EXPECT_NEAR(push("error", std::nextafter(3.0, 4.0)), 1, 1e-14);
}

TEST(Tables, ReadCsvAsSpreadsheetsSaveIt) {
    for (const std::string& csv : std::vector<std::string>{
             "t,F\n0,-2\n0.5,1234.5\n", "t;F\r\n0;-2\r\n0,5;1234,5", "t\tF\n0\t-2\n0,5\t1234,5\n",
             "t;F\n0;-2\n0,5;1.234,5\n", "\"t\",\"F\"\n\"0\",\"-2\"\n\"0.5\",\"1,234.5\"\n",
             "t,F\n0,-2\n\"0,5\",\"1234,5\"\n", "t;F\n0;−2\n0,5;1\u00A0234,5\n",
             "F\nMotor test, run 3\n\n,,\nT,f,note\n0,-2,\"a, \"\"b\"\"\nc\"\n,,\n0.5,1234.5\n\n",
             "sep=;\n f ; T \n-2;0\n1234,5;0,5\n", "t (s),F [kN]\n0,-2\n5e-1,+1.2345E3\n",
             "t,F\n-,kN\n0,-2\n0.5,1234.5\n", "# t F\n0   -2\n0.5 1234.5\n", "t,f,F\n0,9,-2\n0.5,9,1234.5\n",
             as_utf16("\uFEFFt\tF\r\n0\t-2\r\n0.5\t1234.5\r\n", false)}) {
        std::shared_ptr<const Model> model;
        ASSERT_EQ(refusal_of([&] { model = with_csv(csv); }), "accepted") << csv;
        EXPECT_THAT(model->graph.table(0).x, ElementsAre(0, 0.5)) << csv;
        EXPECT_THAT(model->graph.table(0).y, ElementsAre(-2000, 1'234'500)) << csv;
    }
}

TEST(Tables, RefuseWhatIsAmbiguousOrBroken) {
    const std::vector<Refused> cases{
        {"t,F\n0,1\n1,\"1,234\"\n", "a.csv:3:3: '1,234' could be 1234 or 1.234"},
        {"t;F\n0;1\n1;1.234\n", "could be"},
        {"t,F\n0,1\n0,5,2,5\n", "more cells than the header"},
        {"t;F\n0;1,5\n1;2.5\n", "both decimal points and decimal commas"},
        {"t,force\n0,1\n1,2\n", "the header has 't' and 'force'"},
        {"0,1\n1,2\n", "needs a header row"},
        {"", "header row"},
        {"t,F,F\n0,1,2\n1,2,3\n", "two columns"},
        {"t,F (N)\n0,1\n1,2\n", "is in N, but"},
        {"t,F\nms,kN\n0,1\n1,2\n", "is in ms"},
        {"t,F\n0,1\n1,\n2,3\n", "a.csv:3:1: this row has no value for 'F'"},
        {"t,F\n0,1\n1,2\n2,\n", "3 x values and 2 y"},
        {"t,F\n0,1\n1,#N/A\n", "not a number"},
        {"t,F\n0,1\n1,2\nTotal,3\n", "not a number"},
        {"t,F\n0,1\n1,nan\n", "not a number"},
        {"t,F\n0,1\n0,2\n", "a.csv:3:1: the x values of table push must increase"},
        {"t,F\n0,1\n", "at least 2"},
        {"t\tF\n1\t0\t5\n2\t1\t6\n", "more cells"},
        {"t in s F\n0 1\n1 2\n", "don't match"},
    };
    for (const auto& [input, message] : cases) {
        EXPECT_THAT(refusal_of([&] { with_csv(input); }), HasSubstr(message)) << input;
    }
    EXPECT_THAT(with_csv("t;F\n0;1\n1;1.234\n", ", decimal = \".\"")->graph.table(0).y,
                ElementsAre(1000, 1234));
}

TEST(Tables, FilesAreRelativeToTheScenario) {
    const std::filesystem::path folder =
        std::filesystem::path(testing::TempDir()) / fmt::format("mesures d'été {}", getpid());
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "s.toml") << "state.x = { start = 0, rate = \"f(t)\" }\n[table.f]\n"
                                        "x = { file = \"poussée 1.csv\", column = \"t\" }\ny.values = [4, 6]";
    EXPECT_THAT(refusal_of([&] { load_file(folder / "s.toml"); }), HasSubstr("s.toml:3:14: cannot read"));
    std::ofstream(folder / "poussée 1.csv") << "t\n0\n2\n";
    const auto model = load_scenario((folder / "s.toml").string());
    EXPECT_THAT(rates_at_start(*model, 1), ElementsAre(5));
    EXPECT_THAT(model->files, ElementsAre(folder / "s.toml", folder / "poussée 1.csv"));
    std::filesystem::resize_file(folder / "poussée 1.csv", (64 << 20) + 1);
    EXPECT_THAT(refusal_of([&] { load_file(folder / "s.toml"); }), HasSubstr("limit of 64 MiB"));
    std::filesystem::remove_all(folder);
}

/// The pattern for i from `first` below `last`, with {0} as i and {1} as i - 1.
std::string repeated(const std::string& pattern, int first, int last) {
    std::string text;
    for (int i = first; i < last; ++i) {
        text += fmt::format(fmt::runtime(pattern), i, i - 1);
    }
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
