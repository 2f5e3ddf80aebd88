#include "support/command.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include <sys/wait.h>

namespace stepwell::test {
namespace {

namespace fs = std::filesystem;

std::string read_whole(const fs::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error("there is no file " + path.string());
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

void write_whole(const fs::path& path, std::string_view bytes) {
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
}

std::string shell_word(const fs::path& path) {
    std::string word = "'";
    for (const char c : path.string())
        word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return word + "'";
}

/// RFC 4180. Every row must end in a line feed.
std::vector<std::vector<std::string>> split_csv(std::string_view text) {
    std::vector<std::vector<std::string>> rows;
    std::vector<std::string> row(1);
    bool quoted = false;
    char previous = '\n';
    for (const char c : text) {
        if (c == '"') {
            quoted = !quoted;
            if (quoted && previous == '"')
                row.back() += c;
        } else if (c == ',' && !quoted) {
            row.emplace_back();
        } else if (c == '\n' && !quoted) {
            rows.push_back(row);
            row.assign(1, "");
        } else {
            row.back() += c;
        }
        previous = c;
    }
    if (previous != '\n')
        throw std::runtime_error("the CSV ends in the middle of a row");
    return rows;
}

} // namespace

CsvFile::CsvFile(std::string_view text) : rows(split_csv(text)) {
    if (rows.empty())
        throw std::runtime_error("the CSV is empty");
    header = rows.front();
    rows.erase(rows.begin());
    if (std::ranges::any_of(rows, [this](const auto& row) { return row.size() != header.size(); }))
        throw std::runtime_error("a row of the CSV differs in length from its header");
}

const std::string& CsvFile::cell(std::size_t row, std::string_view column) const {
    const auto found = std::ranges::find(header, column);
    if (found == header.end())
        throw std::out_of_range("the CSV has no column " + std::string(column));
    return rows.at(row).at(static_cast<std::size_t>(found - header.begin()));
}

double CsvFile::number(std::size_t row, std::string_view column) const {
    const std::string& text = cell(row, column);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size())
        throw std::runtime_error("'" + text + "' in column " + std::string(column) + " isn't a number");
    return value;
}

double CsvFile::last(std::string_view column) const {
    return number(rows.size() - 1, column);
}

std::vector<double> CsvFile::column(std::string_view name) const {
    std::vector<double> values(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row)
        values[row] = number(row, name);
    return values;
}

Json Result::json() const {
    try {
        return Json::parse(out);
    } catch (const std::exception&) {
        throw std::runtime_error("not JSON, with status " + std::to_string(status) + ":\n" + out + err);
    }
}

CsvFile Result::csv() const {
    if (out.empty())
        throw std::runtime_error("no CSV, with status " + std::to_string(status) + ":\n" + err);
    return CsvFile(out);
}

Sandbox::Sandbox() {
    std::string name = (fs::temp_directory_path() / "stepwell-test-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr)
        throw std::runtime_error("can't make " + name);
    root_ = name;
    folder_ = root_ / "work";
    fs::create_directory(folder_);
}

Sandbox::~Sandbox() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
}

Result Sandbox::run(std::string_view arguments) const {
    return shell("stepwell " + std::string(arguments));
}

Result Sandbox::shell(std::string_view line) const {
    write_whole(root_ / "line", line);
    const std::string command =
        "cd " + shell_word(folder_) + " && ulimit -t 120 && unset DISPLAY WAYLAND_DISPLAY && PATH=" +
        shell_word(command_path().parent_path()) + ":\"$PATH\" bash ../line </dev/null >../out 2>../err";
    const int ended = std::system(command.c_str()); // NOLINT(cert-env33-c,concurrency-mt-unsafe)
    return {.status = WIFEXITED(ended) ? WEXITSTATUS(ended) : 128 + WTERMSIG(ended),
            .out = read_whole(root_ / "out"),
            .err = read_whole(root_ / "err")};
}

void Sandbox::write(const std::string& name, std::string_view bytes) const {
    write_whole(folder_ / name, bytes);
}

std::string Sandbox::read(const std::string& name) const {
    return read_whole(folder_ / name);
}

bool Sandbox::exists(const std::string& name) const {
    return fs::exists(folder_ / name);
}

std::vector<std::string> Sandbox::files() const {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_))
        names.push_back(entry.path().filename().string());
    std::ranges::sort(names);
    return names;
}

Result run_stepwell(std::string_view arguments) {
    return Sandbox().run(arguments);
}

Result run_stepwell(std::string_view command, std::string_view scenario, std::string_view options) {
    const Sandbox sandbox;
    sandbox.write("model.toml", scenario);
    return sandbox.run(std::string(command) + " model.toml " + std::string(options));
}

fs::path command_path() {
    return STEPWELL_COMMAND_PATH;
}

} // namespace stepwell::test
