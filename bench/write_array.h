#pragma once

#include <fmt/core.h>

#include <vector>

#include "host/io/hash.h"
#include "host/io/npy.h"
#include "host/io/output_file.h"

namespace shapedex::bench {

/// As a .npy file, for the peers to read.
template <class T>
void write_array(const fs::path& file, const std::vector<T>& values, std::size_t columns) {
  OutputFile out(file);
  out.write(NpyHeader{
      fmt::format("<{}{}",
                  std::is_unsigned_v<T>   ? 'u'
                  : std::is_integral_v<T> ? 'i'
                                          : 'f',
                  sizeof(T)),
      {values.size() / columns,
       columns}}.bytes());
  out.write(bytes_of(values));
  out.commit();
}

}  // namespace shapedex::bench
