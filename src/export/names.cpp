#include "export/names.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::exporter {
namespace {

constexpr std::string_view cpp_keywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t"
    " class compl concept const consteval constexpr constinit const_cast continue contract_assert co_await"
    " co_return co_yield decltype default delete do double dynamic_cast else enum explicit export extern"
    " false float for friend goto if import inline int long module mutable namespace new noexcept not not_eq"
    " nullptr operator or or_eq private protected public register reinterpret_cast requires return short"
    " signed sizeof static static_assert static_cast struct switch template this thread_local throw true try"
    " typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq ";

/// Of the C library, Windows and Qt. Longer names in capitals are all taken to be macros.
constexpr std::string_view common_macros =
    " alloca assert errno linux unix i386 offsetof setjmp stdin stdout stderr va_arg va_copy va_end va_start"
    " math_errhandling issubnormal major minor L_tmpnam L_ctermid L_cuserid P_tmpdir min max near far small"
    " interface pascal cdecl IN emit signals slots foreach forever ";

constexpr std::string_view header_names = " std stepwell math library fields Real Vec2 Vec3 Parameters State "
                                          "Quaternion Coordinates Others Variables OwnMethod Element ";

/// Locals and functions of the header, which members can't collide with.
constexpr std::string_view header_free_names =
    " p s t start tick row columns time_step start_time duration Simulation Listener NoListener listener"
    " bodies each element concatenated values length forces split join reading logging changing begin "
    "forces_and_handlers "
    "sparsity make_rods ";

bool listed(std::string_view words, const std::string& word) {
    return words.find(" " + word + " ") != std::string_view::npos;
}

bool looks_like_macro(const std::string& word) {
    const auto capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    const auto shouts = [&](char c) { return capital(c) || c == '_' || model::is_digit(c); };
    const bool math_constant =
        word.starts_with("M_") && word.size() > 3 && shouts(word[2]) && shouts(word[3]);
    const bool shouted = std::ranges::count_if(word, capital) > 2 && std::ranges::all_of(word, shouts);
    return !word.ends_with('_') && (shouted || math_constant || word.starts_with("M_E"));
}

bool is_unusable(const std::string& word, bool is_member) {
    return listed(cpp_keywords, word) || listed(common_macros, word) || listed(header_names, word) ||
           looks_like_macro(word) || (!is_member && listed(header_free_names, word));
}

/// Letters that every compiler takes in an identifier as they are: Latin-1, Greek and Cyrillic.
bool is_portable_letter(char32_t code) {
    return (code >= 0xC0 && code <= 0xFF && code != 0xD7 && code != 0xF7) ||
           (code >= 0x391 && code <= 0x3C9 && code != 0x3A2) || (code >= 0x410 && code <= 0x44F);
}

/// Has no leading or doubled underscore, as C++ reserves those.
std::string spelled(std::string_view name) {
    std::string word;
    for (std::size_t offset = 0; offset < name.size();) {
        const auto [code, size] = model::character_at(name, offset);
        offset += size;
        if (is_portable_letter(code) || model::is_digit(code) ||
            (code < 0x80 && code != '_' && model::is_letter(code))) {
            model::append_utf8(word, code);
        } else if (code >= 0x2080 && code <= 0x2089) {
            word += static_cast<char>('0' + (code - 0x2080)); // a subscript digit
        } else if (code >= 0x80) {
            word += fmt::format("u{:04x}", static_cast<std::uint32_t>(code));
        } else if (!word.ends_with('_')) {
            word += '_';
        }
    }
    return word.empty() || word[0] == '_' || model::is_digit(word[0]) ? "n" + word : word;
}

} // namespace

Names::Names(const model::Model& model) {
    // Names that need no change are claimed first, so that none is displaced by one that does.
    const auto keep = [&](const std::string& name, bool is_member) {
        if (spelled(name) == name && !is_unusable(name, is_member))
            is_member ? member(name) : free(name);
    };
    for (const model::Parameter& parameter : model.parameters)
        keep(parameter.name, true);
    for (const model::State& state : model.states)
        keep(state.name, true);
    for (const model::Definition& definition : model.definitions)
        keep(definition.name, false);
    for (const model::Function& function : model.functions)
        keep(function.name, false);
    for (std::size_t index = 0; index < model.graph.table_count(); ++index)
        keep(model.graph.table(index).name, false);
}

const std::string& Names::free(const std::string& name) {
    // An argument may share a member's name, but not one that only a member can have.
    return claim(is_unusable(name, false) ? "free " + name : name, spelled(name), false);
}

const std::string& Names::member(const std::string& name) {
    return claim(name, spelled(name), true);
}

const std::string& Names::derived(const std::string& name, std::string_view role) {
    return claim(fmt::format("{}:{}", role, name), spelled(fmt::format("{}_{}", name, role)), false);
}

const std::string& Names::claim(const std::string& key, std::string wanted, bool is_member) {
    const auto [entry, added] = given_.try_emplace(key);
    if (added) {
        const std::string stem = wanted.ends_with('_') ? wanted : wanted + "_";
        for (int attempt = 1; is_unusable(wanted, is_member) || taken_.contains(wanted); ++attempt)
            wanted = attempt == 1 ? stem : fmt::format("{}v{}", stem, attempt);
        taken_.insert(wanted);
        entry->second = std::move(wanted);
    }
    return entry->second;
}

std::string namespace_for(std::string_view name) {
    const std::string word = spelled(name);
    return is_unusable(word, true) ? word + "_" : word;
}

} // namespace stepwell::exporter
