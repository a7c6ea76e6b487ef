// The lowest distinct values of 2 pi f L^2 / kappa for a square plate, at a Poisson's ratio of 0.3.
#pragma once

#include <array>
#include <numbers>

#include "codelets/wave/point.hpp"

namespace scree::test {

struct PlateNotes {
  wave::Edges edges;
  const char* name;
  std::array<double, 6> omegas;
};

inline constexpr double kPiSquared = std::numbers::pi * std::numbers::pi;

inline constexpr std::array kPlateNotes{
    PlateNotes{wave::Edges::free, "free", {13.468, 19.596, 24.270, 34.801, 61.093, 63.686}},
    PlateNotes{wave::Edges::clamped, "clamped", {35.985, 73.394, 108.217, 131.581, 132.205, 165.000}},
    PlateNotes{
        wave::Edges::supported,
        "supported",
        {2 * kPiSquared, 5 * kPiSquared, 8 * kPiSquared, 10 * kPiSquared, 13 * kPiSquared, 17 * kPiSquared}}};

}  // namespace scree::test
