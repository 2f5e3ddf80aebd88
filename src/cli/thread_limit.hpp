// How many threads the system's limits leave room for.
#pragma once

namespace stepwell::cli {

/// `wanted`, or fewer with a warning. oneTBB would abort on a thread that it can't start.
unsigned threads_within_limits(unsigned wanted);

} // namespace stepwell::cli
