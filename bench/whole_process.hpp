// What a user of the command line waits for, from the start of gcnemu to its end.
#pragma once

namespace gcn::bench {

/// Prints the time for a small sample, and how time and memory grow with the grid.
void measure_whole_process();

}  // namespace gcn::bench
