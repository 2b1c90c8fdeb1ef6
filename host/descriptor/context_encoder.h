// What a recipe with shape contexts stores for each model.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/contexts/pairing.h"
#include "kernels/contexts/shapemes.h"
#include "shapedex/recipe.h"

namespace shapedex {

/// A codebook's text: one character for each bin of a shapeme, in the alphabet of Base64.
std::string text_of(const kernels::contexts::Shapeme& shapeme);
/// Empty if the text has any other character.
kernels::contexts::Shapeme shapeme_of(std::string_view text);

class ContextEncoder {
 public:
  struct Encoded {
    std::string field;
    std::vector<double> shapemes;  ///< Their counts, if a channel wants them.
  };

  /// The recipe has contexts, and is within its limits. Throws a DataError if it lacks a codebook.
  explicit ContextEncoder(const Recipe& recipe);

  [[nodiscard]] std::size_t field_bytes() const;
  /// Points into the field, which must start on a multiple of 4 bytes.
  [[nodiscard]] kernels::contexts::ModelView view_of(std::string_view field,
                                                     std::uint32_t number) const;

  std::vector<Encoded> encode(kernels::contexts::Backend& backend,
                              std::span<const kernels::MeshView> meshes) const;

 private:
  kernels::contexts::Sampling sampling_;
  kernels::contexts::Bins shapeme_bins_;
  std::optional<kernels::contexts::Codebook> codebook_;
};

}  // namespace shapedex
