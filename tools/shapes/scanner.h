// Simulated scans of a mesh, in its file's coordinates.
#pragma once

#include <vector>

#include "host/align/similarity.h"
#include "host/mesh/prepare.h"
#include "tools/shapes/solids.h"

namespace shapedex::shapes {

using Points = std::vector<align::Vector>;

align::Vector random_direction(Random& random);

/// Two diagonals away.
align::Vector camera_of(const PreparedMesh& mesh, const align::Vector& direction);

/// A square range image from a pinhole camera there. It has no points
/// where the surface is turned more than 80 degrees away.
Points single_view(const PreparedMesh& mesh, const align::Vector& direction, int pixels);
/// Eight range images of a turntable, from 30 degrees above it.
Points all_round(const PreparedMesh& mesh, const align::Vector& up, int pixels);
/// Independent points by area, hidden surfaces included.
Points whole_surface(const PreparedMesh& mesh, std::size_t count, Random& random);

/// The mesh on a square table, two diagonals wide, that faces `up`.
PreparedMesh on_table(const PreparedMesh& mesh, const align::Vector& up);

/// Moves each coordinate by a normal deviate of `noise`, and adds this share of strays from a box
/// half as large again as the points'.
Points measured(Points points, double noise, double strays, Random& random);

/// Any rotation, and a shift of up to `reach` along each axis.
align::Similarity random_motion(double reach, Random& random);

}  // namespace shapedex::shapes
