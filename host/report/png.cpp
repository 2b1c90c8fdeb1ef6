#include "host/report/png.h"

#include <png.h>

#include <array>
#include <cmath>

#include "shapedex/error.h"

namespace shapedex {
namespace {

constexpr std::array<std::uint8_t, 3 * kShades> palette() {
  constexpr double kDark[] = {18, 36, 66};
  constexpr double kMiddle[] = {104, 143, 190};
  std::array<std::uint8_t, 3 * kShades> colours{};
  for (int i = 0; i < 3 * kShades; ++i) {
    const int shade = i / 3;
    const double t = 2.0 * shade / (kShades - 1);
    colours[i] = static_cast<std::uint8_t>(t < 1 ? std::lerp(kDark[i % 3], kMiddle[i % 3], t)
                                                 : std::lerp(kMiddle[i % 3], 255.0, t - 1));
  }
  return colours;
}

}  // namespace

std::string shaded_png(std::span<const std::uint8_t> pixels, std::size_t width) {
  constexpr auto kPalette = palette();
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = pixels.size() / width;
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.flags = PNG_IMAGE_FLAG_FAST;
  image.colormap_entries = kShades;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0,
                                kPalette.data()) == 0)
    throw Error(std::string("cannot make a PNG: ") + image.message);
  return bytes.substr(0, size);
}

}  // namespace shapedex
