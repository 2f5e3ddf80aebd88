// What a pane says in words.
#pragma once

#include "viewer/core/session.hpp"

#include <string>
#include <vector>

namespace stepwell::viewer {

struct Reading {
    std::string label;
    std::string value;
};

struct Readout {
    std::string method;
    std::string setting;           ///< its step or tolerance, and "float"
    std::vector<Reading> readings; ///< the same labels for every run
    std::string ring;              ///< what the ring follows, or why there is none
    bool has_ring = false;
    std::string status; ///< the last event, or how the run ended
    bool in_trouble = false;
};

/// `group` (an index into `Model::groups`) is the one whose error is shown.
Readout readout_of(const Session& session, const MethodRun& run, std::size_t group);
/// On one line, for a terminal or a screen reader.
std::string text_of(const Readout& readout);

/// With enough decimals to tell one tick from the next.
std::string time_text(const Session& session, double t);

} // namespace stepwell::viewer
