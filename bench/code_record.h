#pragma once

#include <stdexcept>

#include "host/descriptor/code.h"
#include "host/store/snapshot.h"

namespace shapedex::bench {

/// Throws unless the index has compact codes and no other channel.
inline const CodeRecord& code_record_of(const Index& index) {
  const Encoder& encoder = *index.snapshot().encoder;
  const auto* const code = dynamic_cast<const Code*>(&encoder.channel(0));
  if (code == nullptr || code->record().grids.size() != encoder.channel_count())
    throw std::invalid_argument("this needs an index of compact codes, such as `default` makes");
  return code->record();
}

}  // namespace shapedex::bench
