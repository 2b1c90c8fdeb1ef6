#pragma once

#include "host/jobs/run.h"

namespace shapedex::jobs {

/// A task's models and pairs, and about how many bytes it will write.
JobTask forecast(const Run& run, const Step& step, const Task& task);

/// About what a model's picture and neighbours add to a report.
inline constexpr std::uint64_t kReportBytesPerModel = 3000;

/// What is at these paths now.
std::uint64_t bytes_at(std::span<const fs::path> outputs);

}  // namespace shapedex::jobs
