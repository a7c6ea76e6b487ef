// The flags that say what the sheet is made of, and so how long a step is.
#pragma once

#include "apps/common/command_line.hpp"
#include "scree/wave/physical.hpp"

namespace scree::apps {

class MediumFlags {
 public:
  void declare(CommandLine& line);

  // All of these throw InputError.
  void refuse_clashes() const;
  // `is_cut` is for a sheet that is round or has a mask.
  wave::Edges edges(bool is_cut) const;
  // If a plate is given in metres.
  std::optional<wave::Plate> plate() const;
  wave::Stepping stepping(Index intervals) const;

  bool is_plate() const { return is_plate_; }
  Index sample_rate() const { return sample_rate_.value_or(wave::Tempo().samples_per_second); }

 private:
  bool is_plate_ = false;
  std::optional<std::string> material_, edges_;
  std::optional<Index> sample_rate_;
  std::optional<double> c_, metres_, wave_speed_, thickness_, young_, density_, poisson_;
  std::optional<double> damping_, viscosity_, decay_, high_decay_, high_frequency_;
};

const char* name_of(wave::Edges edges);

// Throws InputError if the flag was given a value that is not above 0.
void check_positive(std::string_view flag, std::optional<double> value);

}  // namespace scree::apps
