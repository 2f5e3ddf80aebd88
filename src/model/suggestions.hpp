// What a misspelled word was meant to be.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

/// The candidate that `word` is most likely a misspelling of, or "" if none is near.
std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates);
/// "; did you mean 'NEAREST'?", or "".
std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates);

} // namespace stepwell::model
