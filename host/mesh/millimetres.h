#pragma once

namespace shapedex {

/// The length of a file's unit. Both arguments are in metres, and `declared` is 0 if the file does
/// not say.
inline double unit_in_millimetres(double declared, double assumed) {
  return 1000 * (declared > 0 ? declared : assumed);
}

}  // namespace shapedex
