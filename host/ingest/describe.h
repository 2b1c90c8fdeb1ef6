#pragma once

#include "host/ingest/pipeline.h"
#include "host/store/writer.h"

namespace shapedex {

/// What an index stores for each file.
std::vector<StoredShape> describe_items(const Encoder& encoder, std::span<const Item> batch,
                                        kernels::Backend& backend);

}  // namespace shapedex
