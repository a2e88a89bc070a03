// The tool's subcommands, as main sees them. Each throws on a fault.
#pragma once

#include <weft/core/backend.hpp>

#include <functional>
#include <optional>
#include <string>

namespace weft::cli {

struct Operand {
  std::string path;
  bool transpose = false;
};

struct GeneratedCase {
  std::string name;
  double size = 1;
};

struct MultiplyArguments {
  Operand a;
  Operand b;
  std::optional<std::string> mask;
  bool complement = false;
  /// Takes the place of the files if it has a name.
  GeneratedCase generated;
  std::optional<std::string> output;
  Backend backend = Backend::automatic;
};

struct TransposeArguments {
  std::string path;
  bool conjugate = false;
  std::optional<std::string> output;
  Backend backend = Backend::automatic;
};

struct PtapArguments {
  std::string a;
  std::string p;
  std::optional<std::string> output;
  Backend backend = Backend::automatic;
};

struct AddArguments {
  std::string a;
  std::string b;
  double alpha = 1;
  double beta = 1;
  std::optional<std::string> output;
  Backend backend = Backend::automatic;
};

struct InfoArguments {
  std::string path;
  std::optional<std::string> spy;
};

struct GenerateArguments {
  GeneratedCase generated;
  std::string output_a;
  std::optional<std::string> output_b;
};

void multiply(const MultiplyArguments& arguments);
void transpose(const TransposeArguments& arguments);
void ptap(const PtapArguments& arguments);
void add(const AddArguments& arguments);
void info(const InfoArguments& arguments);
void generate(const GenerateArguments& arguments);

/// Runs `command` between the start and the end of Kokkos.
void with_kokkos(const std::function<void()>& command);

/// These two do not start Kokkos, so they work without the device that the build is for.
std::string version_text();
std::string case_list();

}  // namespace weft::cli
