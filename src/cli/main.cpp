// The command line of the weft tool.
#include <cli/commands.hpp>
#include <cli/report.hpp>

#include <CLI/CLI.hpp>

#include <cmath>
#include <cstdlib>
#include <iostream>

namespace weft::cli {
namespace {

/// CLI11 would take an empty word for zero, and its later versions take 1,5 for 15.
std::string plain_number(const std::string& text) {
  char* end = nullptr;
  static_cast<void>(std::strtod(text.c_str(), &end));
  return text.empty() || *end != '\0' ? "'" + text + "' is not a number such as 1.5" : "";
}

constexpr int failure_status = 1;
constexpr int usage_status = 2;

CLI::Option* add_size(CLI::App& command, GeneratedCase& generated) {
  return command
      .add_option("--size", generated.size,
                  "Scale the case to about this many times its usual work")
      ->check(plain_number);
}

void add_backend(CLI::App& command, Backend& backend) {
  std::map<std::string, Backend> known;
  for (const Backend each :
       {Backend::automatic, Backend::native, Backend::cusparse, Backend::hipsparse}) {
    known[to_string(each)] = each;
  }
  command
      .add_option_function<std::string>(
          "--backend", [&backend, known](const std::string& name) { backend = known.at(name); },
          "Whose kernels to run (default: automatic)")
      ->transform(CLI::IsMember(known, CLI::ignore_case));
}

void add_multiply(CLI::App& app, MultiplyArguments& arguments) {
  CLI::App& command = *app.add_subcommand("multiply", "Compute C = A B");
  auto* a = command.add_option("A", arguments.a.path, "The left operand")->type_name("FILE");
  auto* b = command.add_option("B", arguments.b.path, "The right operand")->type_name("FILE");
  command.add_option("-o,--output", arguments.output, "Write C here")->type_name("FILE");
  add_backend(command, arguments.backend);
  auto* transpose_a = command.add_flag("--transpose-a", arguments.a.transpose, "Transpose A");
  auto* transpose_b = command.add_flag("--transpose-b", arguments.b.transpose, "Transpose B");
  auto* mask = command.add_option("--mask", arguments.mask, "Compute only the entries stored here")
                   ->type_name("FILE");
  command.add_flag("--complement", arguments.complement, "Compute only those that the mask lacks")
      ->needs(mask);
  auto* generated =
      command.add_option("--case", arguments.generated.name, "Multiply a generated problem")
          ->type_name("CASE")
          ->excludes(a, b, transpose_a, transpose_b, mask);
  add_size(command, arguments.generated)->needs(generated);
  command.callback([&arguments, b] {
    if (b->empty() && arguments.generated.name.empty()) {
      throw CLI::ValidationError("multiply needs two files, which may be the same, or --case");
    }
    with_kokkos([&] { multiply(arguments); });
  });
}

void add_transpose(CLI::App& app, TransposeArguments& arguments) {
  CLI::App& command = *app.add_subcommand("transpose", "Compute C = A^T");
  command.add_option("A", arguments.path, "The matrix")->type_name("FILE")->required();
  command.add_option("-o,--output", arguments.output, "Write C here")->type_name("FILE");
  add_backend(command, arguments.backend);
  command.add_flag("--conjugate", arguments.conjugate, "Conjugate too: C = A^H");
  command.callback([&arguments] { with_kokkos([&] { transpose(arguments); }); });
}

void add_ptap(CLI::App& app, PtapArguments& arguments) {
  CLI::App& command = *app.add_subcommand("ptap", "Compute C = P^T A P, or P^H A P if complex");
  command.add_option("A", arguments.a, "The square matrix")->type_name("FILE")->required();
  command.add_option("P", arguments.p, "The prolongator")->type_name("FILE")->required();
  command.add_option("-o,--output", arguments.output, "Write C here")->type_name("FILE");
  add_backend(command, arguments.backend);
  command.callback([&arguments] { with_kokkos([&] { ptap(arguments); }); });
}

void add_sum(CLI::App& app, AddArguments& arguments) {
  CLI::App& command = *app.add_subcommand("add", "Compute C = alpha A + beta B");
  command.add_option("A", arguments.a, "The first term")->type_name("FILE")->required();
  command.add_option("B", arguments.b, "The second term")->type_name("FILE")->required();
  command.add_option("-o,--output", arguments.output, "Write C here")->type_name("FILE");
  add_backend(command, arguments.backend);
  command.add_option("--alpha", arguments.alpha, "Multiply A by this (default: 1)")
      ->check(plain_number);
  command.add_option("--beta", arguments.beta, "Multiply B by this (default: 1)")
      ->check(plain_number);
  command.callback([&arguments] {
    if (!std::isfinite(arguments.alpha) || !std::isfinite(arguments.beta)) {
      throw CLI::ValidationError("--alpha and --beta must be finite");
    }
    with_kokkos([&] { add(arguments); });
  });
}

void add_info(CLI::App& app, InfoArguments& arguments) {
  CLI::App& command = *app.add_subcommand("info", "Describe a matrix");
  command.add_option("A", arguments.path, "The matrix")->type_name("FILE")->required();
  command.add_option("--spy", arguments.spy, "Draw the pattern here, as SVG")->type_name("FILE");
  command.callback([&arguments] { with_kokkos([&] { info(arguments); }); });
}

void add_generate(CLI::App& app, GenerateArguments& arguments) {
  CLI::App& command = *app.add_subcommand("generate", "Write a generated problem's operands");
  command.add_option("CASE", arguments.generated.name, "The problem's name")->required();
  command.add_option("-o,--output", arguments.output_a, "Write A here")
      ->type_name("FILE")
      ->required();
  command.add_option("-b,--output-b", arguments.output_b, "Write B here")->type_name("FILE");
  add_size(command, arguments.generated);
  command
      .add_flag_callback(
          "--list",
          [] {
            print(case_list());
            throw CLI::Success();
          },
          "List the cases and exit")
      ->trigger_on_parse();
  command.callback([&arguments] { with_kokkos([&] { generate(arguments); }); });
}

int run(int argc, char** argv) {
  CLI::App app("Sparse matrix kernels on Matrix Market files.", "weft");
  app.footer("A FILE may be gzip-compressed, and - is standard input or output.");
  app.set_version_flag("--version", version_text, "Describe this build and exit");
  app.require_subcommand(0, 1);
  MultiplyArguments multiply_arguments;
  TransposeArguments transpose_arguments;
  PtapArguments ptap_arguments;
  AddArguments add_arguments;
  InfoArguments info_arguments;
  GenerateArguments generate_arguments;
  add_multiply(app, multiply_arguments);
  add_transpose(app, transpose_arguments);
  add_ptap(app, ptap_arguments);
  add_sum(app, add_arguments);
  add_info(app, info_arguments);
  add_generate(app, generate_arguments);
  try {
    app.parse(argc, argv);
    if (!app.get_subcommands().empty()) return 0;
    std::cerr << app.help();
    return usage_status;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    print_error(error.what() + std::string("; see --help"));
    return usage_status;
  } catch (const std::bad_alloc&) {
    print_error("the host is out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return failure_status;
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  return weft::cli::run(argc, argv);
}
