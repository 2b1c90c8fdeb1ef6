// Steps whose tasks share one table and one view.
#pragma once

#include "host/jobs/reuse.h"

namespace shapedex::jobs {

TaskResult run_sweep(Run& run, const Step& step);

}  // namespace shapedex::jobs
