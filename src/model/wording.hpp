// Messages name settings and commands, and each face spells those in its own way.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace stepwell::model {

/// `value` may be empty. The name "command" has a command's name for its value.
using Speller = std::string (*)(std::string_view name, std::string_view value);
/// A face calls it once, before anything else. Until then a setting reads "max-steps" or "method rk4".
void spell_with(Speller speller);

std::string setting(std::string_view name, std::string_view value = {});
/// With each <NAME> or <NAME VALUE> spelled as a setting.
std::string with_settings(std::string_view text);

/// As `fmt::format`, for "raise <max-steps>" or "use <method rk4>". Arguments are left as they are.
template <class... Arguments>
std::string worded(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    const fmt::string_view text = pattern;
    return fmt::vformat(with_settings({text.data(), text.size()}), fmt::make_format_args(arguments...));
}

} // namespace stepwell::model
