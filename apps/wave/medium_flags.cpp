#include "apps/wave/medium_flags.hpp"

#include <fmt/format.h>

#include "scree/geometry/error.hpp"

namespace scree::apps {

void MediumFlags::declare(CommandLine& line) {
  line.add({"--plate", "", "A stiff plate instead of a membrane"}, is_plate_);
  line.add({"--edges", "KIND", "A plate's: free (the default), clamped or supported"}, edges_);
  line.add({"--metres,--meters", "WIDTH", "The sheet's width, in place of -c (default for a plate: 0.3)"},
           metres_);
  line.add({"--wave-speed", "M/S", "A membrane's, in metres a second; goes with --metres"}, wave_speed_);
  line.add({"--thickness", "METRES", "A plate's (default 0.001)"}, thickness_);
  line.add({"--material", "NAME", "A plate's: steel (the default), aluminium, brass or glass"}, material_);
  line.add({"--young", "PASCALS", "Young's modulus, in place of the material's"}, young_);
  line.add({"--density", "KG/M3", "The density, in place of the material's"}, density_);
  line.add({"--poisson", "RATIO", "Poisson's ratio, in place of the material's"}, poisson_);
  line.add(
      {"-c", "C", "Squared wave speed in points a step, up to 0.5 (default 0.1); for a plate, up to 0.0625"},
      c_);
  line.add({"--damping", "G", "Amplitudes fall by e^-G a step"}, damping_);
  line.add({"--viscosity", "B", "A note of W radians a step falls by e^(-B W^2 / 2) more"}, viscosity_);
  line.add({"--decay", "SECONDS", "Time to fade by 60 dB, in place of --damping"}, decay_);
  line.add({"--high-decay", "SECONDS", "A shorter such time for high notes, in place of --viscosity"},
           high_decay_);
  line.add({"--high-frequency", "HZ", "The note that --high-decay is for (default 1000)"}, high_frequency_);
  line.add({"--sample-rate", "HZ",
            "Samples a second (default 44100); with no width in metres, a step is a sample"},
           sample_rate_, 1);
}

void MediumFlags::refuse_clashes() const {
  const bool has_matter = thickness_ || material_ || young_ || density_;
  if (is_plate_) {
    refuse_if(wave_speed_.has_value(),
              "--wave-speed is a membrane's; a plate has a --thickness and a --material.");
    refuse_if(
        c_ && (metres_ || has_matter),
        "-c gives a plate's stiffness in place of its width, thickness and material; use one or the other.");
  } else {
    refuse_if(has_matter || poisson_ || edges_,
              "--edges, --thickness, --material, --young, --density and --poisson need --plate.");
    refuse_if(metres_.has_value() != wave_speed_.has_value(), "--metres and --wave-speed go together.");
    refuse_if(c_ && metres_, "-c and --wave-speed both give the speed; use one.");
  }
  refuse_if(damping_ && decay_, "--damping and --decay both give the damping; use one.");
  refuse_if(viscosity_ && high_decay_,
            "--viscosity and --high-decay both give the loss of high notes; use one.");
  refuse_if(high_frequency_ && !high_decay_, "--high-frequency needs a --high-decay.");
  for (const auto& [flag, value] : {std::pair{"--metres", metres_},
                                    {"--wave-speed", wave_speed_},
                                    {"--thickness", thickness_},
                                    {"--decay", decay_},
                                    {"--high-decay", high_decay_}}) {
    check_positive(flag, value);
  }
}

wave::Edges MediumFlags::edges(bool is_cut) const {
  using enum wave::Edges;
  if (!edges_) return !is_plate_ ? supported : is_cut ? clamped : free;
  for (const wave::Edges edges : {free, clamped, supported}) {
    if (*edges_ != name_of(edges)) continue;
    if (is_cut && edges != clamped)
      throw InputError(fmt::format("A plate with --round or --mask can only be clamped, not {}.", *edges_));
    return edges;
  }
  throw InputError(fmt::format("There are no edges '{}'; choose free, clamped or supported.", *edges_));
}

std::optional<wave::Plate> MediumFlags::plate() const {
  if (!is_plate_ || c_) return std::nullopt;
  const wave::Plate usual;
  const wave::Material named = material_ ? wave::material_named(*material_) : usual.material;
  return wave::Plate{
      metres_.value_or(usual.metres),
      thickness_.value_or(usual.thickness),
      {young_.value_or(named.young), density_.value_or(named.density), poisson_.value_or(named.poisson)}};
}

wave::Stepping MediumFlags::stepping(Index intervals) const {
  wave::Stepping stepping{.medium = {.is_plate = is_plate_}, .tempo = {sample_rate()}};
  wave::Medium& medium = stepping.medium;
  medium.c = c_.value_or(medium.c);
  medium.poisson = poisson_.value_or(medium.poisson);
  const std::optional<wave::Plate> physical = plate();
  if (physical) {
    stepping = wave::stepping_for(*physical, intervals, {}, sample_rate());
  } else if (metres_) {
    const wave::StableStep step = wave::stable_step(*metres_, *wave_speed_, intervals, sample_rate());
    medium.c = step.c;
    stepping.tempo.steps_per_sample = step.steps_per_sample;
  }
  refuse_if(decay_ && wave::damping_for_decay(*decay_ * stepping.tempo.steps_per_second()) > 1,
            "--decay is too short: it must last at least 7 steps.");
  medium.damping = damping_.value_or(0);
  medium.viscosity = viscosity_.value_or(0);
  const wave::Decay decay{decay_, high_decay_, high_frequency_.value_or(wave::Decay().high_hertz)};
  stepping =
      physical || metres_ ? wave::stable_with_decay(stepping, decay) : wave::with_decay(stepping, decay);
  wave::check(medium);
  return stepping;
}

const char* name_of(wave::Edges edges) {
  return edges == wave::Edges::free ? "free" : edges == wave::Edges::clamped ? "clamped" : "supported";
}

void check_positive(std::string_view flag, std::optional<double> value) {
  if (value && *value <= 0) throw InputError(fmt::format("{} must be above 0, not {}.", flag, *value));
}

}  // namespace scree::apps
