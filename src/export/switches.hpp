// The places where a model's rates jump or kink, as triggers that make an error-controlled run stop there.
#pragma once

#include "export/printer.hpp"

#include <vector>

namespace stepwell::exporter {

struct Switches {
    std::vector<Code> triggers; ///< each changes sign at its switch
    bool complete = true;       ///< false if there are too many to list
};

Switches find_switches(Printer& printer);

} // namespace stepwell::exporter
