#pragma once

#include "host/index/catalog.h"
#include "host/schedule/job.h"
#include "host/schedule/selection.h"

namespace shapedex {

/// Places a request's paths among an index's roots, and puts new and moved roots in the catalogue.
Selection locate(const IndexRequest& request, Catalog& catalog, Job& job);

}  // namespace shapedex
