// Replaces operator new with one that can be told to fail.
#pragma once

namespace tessera::fuzz {

// The allocation that many from now throws std::bad_alloc, once. Zero calls it off.
void failAllocation(int countdown);

}  // namespace tessera::fuzz
