// Steps whose tasks share one table and one view: `eval` and `sensitivity`.
#pragma once

#include "host/jobs/reuse.h"

namespace shapedex::jobs {

Outcome run_gathering(Run& run, const Step& step);

}  // namespace shapedex::jobs
