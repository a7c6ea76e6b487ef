// VTK's XML image files, .vti, which ParaView opens.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "scree/geometry/rect.hpp"
#include "scree/io/output_file.hpp"

namespace scree::io {

// Points one unit apart, with an array of float64 for each name. x counts columns, y rows, and z layers.
class VtkImageWriter {
 public:
  // Throws InputError for a path or a name that ParaView could not use.
  VtkImageWriter(const std::filesystem::path& path, std::array<Index, 3> size,
                 std::span<const std::string> names);

  // Once for each name, in their order. Rows count on through the layers.
  void add_array(const std::function<void(Index row, std::span<double>)>& fill_row);
  void commit();

 private:
  std::uint64_t array_bytes() const { return size_[0] * size_[1] * size_[2] * sizeof(double); }

  const std::array<Index, 3> size_;
  OutputFile file_;
};

}  // namespace scree::io
