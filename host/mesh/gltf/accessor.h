#pragma once

#include <Eigen/Core>

#include "host/mesh/gltf/buffers.h"

namespace shapedex::gltf {

/// An array of small vectors, read in place. A count costs no memory, however large.
class Accessor {
 public:
  /// Checks that all of it is within its buffer views.
  Accessor(const Value& accessor, Document& document, Buffers& buffers);
  /// The attribute must outlive the accessor.
  Accessor(Value accessor, const DracoMesh::Attribute& attribute, std::uint32_t count);

  [[nodiscard]] std::uint32_t count() const { return count_; }
  /// For an accessor whose count sets the size of the mesh: throws a DataError if the count is far
  /// more than the file holds values for.
  void require_data() const;
  /// Throws a DataError unless it has that many components and at least that many elements.
  void require(std::uint32_t components, std::uint32_t least_count = 0) const;
  void require_indices() const;
  [[noreturn]] void fail(std::string_view problem) const { source_.fail(problem); }

  template <int kComponents>
  [[nodiscard]] Eigen::Matrix<double, kComponents, 1> at(std::uint32_t i) const {
    const char* const element = sparse_ ? find_sparse(i) : dense_.at(i);
    Eigen::Matrix<double, kComponents, 1> values;
    if (element == nullptr) return values.setZero();
    for (int k = 0; k < kComponents; ++k)
      values[k] = load_scalar(type_, element + k * size_of(type_));
    if (full_scale_ != 0) values = (values / full_scale_).cwiseMax(-1);
    return values;
  }

 private:
  struct Elements {
    const char* data = nullptr;
    std::size_t stride = 0;

    [[nodiscard]] const char* at(std::size_t i) const { return data + i * stride; }
  };

  struct Sparse {
    std::vector<std::uint32_t> places;  ///< Rising.
    Elements values;
  };

  void read_normalisation();
  void read_sparse(const Value& sparse, Buffers& buffers);
  [[nodiscard]] const char* find_sparse(std::uint32_t i) const;

  Value source_;
  ScalarType type_;
  std::uint32_t components_;
  std::uint32_t count_;
  double full_scale_ = 0;  ///< What stands for 1, if the values are normalised.
  Elements dense_;
  std::optional<Sparse> sparse_;
};

}  // namespace shapedex::gltf
