#pragma once

#include <filesystem>

namespace stencilcg {

/// The bytes that this process can still take without swapping, within its control groups' limits
/// and its ulimits. /proc and /sys are read under `root`; a limit not found there does not count.
double available_host_memory(const std::filesystem::path& root = "/");

/// The bytes that a job takes at its peak.
struct MemoryNeed {
  double backend = 0;  ///< where fields live: on the GPU, if there is one
  double host = 0;     ///< on the host besides
};

/// Throws InputError, with the bytes needed and available, unless the job fits.
void require_memory(const MemoryNeed& need);

}  // namespace stencilcg
