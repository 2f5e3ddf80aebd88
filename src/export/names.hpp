// The user's names as C++ identifiers.
#pragma once

#include "model/model.hpp"

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace stepwell::exporter {

/// A name stays as it is unless C++, a common macro or the header itself has a use for it. Different names
/// always get different identifiers.
class Names {
public:
    explicit Names(const model::Model& model);

    /// Of a definition, function, argument or table.
    const std::string& free(const std::string& name);
    /// Of a parameter or state, which as a member may be called `p` or `tick`.
    const std::string& member(const std::string& name);
    /// Of something made for `name`, such as x_velocity. The same on each call.
    const std::string& derived(const std::string& name, std::string_view role);

private:
    const std::string& claim(const std::string& key, std::string wanted, bool is_member);

    std::map<std::string, std::string> given_;
    std::set<std::string> taken_;
};

/// A namespace for a scenario's or file's name: "thin-wall" gives thin_wall.
std::string namespace_for(std::string_view name);

} // namespace stepwell::exporter
