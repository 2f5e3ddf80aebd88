// Every method.
#pragma once

#include <stepwell/methods/classic.hpp>
#include <stepwell/methods/nystrom_pairs.hpp>
#include <stepwell/methods/pairs.hpp>
#include <stepwell/methods/splittings.hpp>
#include <stepwell/methods/stiff.hpp>
