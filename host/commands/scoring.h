// The parts of `eval` and `sensitivity` that a job puts together for a whole sweep.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/commands/commands.h"

namespace shapedex::commands {

/// A map of more cells would be no clearer on a screen.
inline constexpr std::size_t kMapSide = 720;

/// Throws a UsageError if the weights do not fit the sources.
void check_weights(const Arguments& arguments);
/// Throws a UsageError for an option that needs an index, if every method is a matrix.
void check_matrix_metric(const Arguments& arguments);
/// The methods' own sources and then the fused ones, each matrix with what the options say of it.
/// Those that are indexes are left empty.
std::vector<DistanceSource> sources_of(const Arguments& arguments);
/// That of one of `eval.sources`.
Method method_of(const Arguments& arguments, std::size_t number = 0);

/// The table that the arguments ask for.
void print_scores(const Arguments& arguments, std::span<const ScoredMethod> methods,
                  Console& console);

struct Profile {
  std::string name;
  Nuisance nuisance;
  std::vector<Variation> variations;
};

void print_profiles(Format format, std::span<const Profile> profiles, Console& console);
/// One to a channel, with a series for each profile.
std::vector<Plot> plots_of(std::span<const Profile> profiles);

}  // namespace shapedex::commands
