#pragma once

namespace tapeline {

// Gives the allocator address space that it never has to ask the system for or hand back, so that a
// shard's thread makes no system call even while its state grows. Memory is used only once touched.
void reserve_heap();

}  // namespace tapeline
