// weft generate
#include <cli/commands.hpp>
#include <cli/conversion.hpp>
#include <cli/report.hpp>
#include <weft/io.hpp>

#include <filesystem>

namespace weft::cli {

std::string case_list() {
  Table table;
  for (const gallery::Case& known : gallery::cases()) {
    table.add(std::string(known.name),
              std::string(known.description) + " (" + std::string(to_string(known.group)) + ")");
  }
  return table.text();
}

void generate(const GenerateArguments& arguments) {
  namespace fs = std::filesystem;
  using Host = Kokkos::DefaultHostExecutionSpace;
  const GeneratedCase& generated = arguments.generated;
  MatrixMarketWriter a_file(arguments.output_a);
  std::optional<MatrixMarketWriter> b_file;
  if (arguments.output_b) {
    b_file.emplace(*arguments.output_b);
    const auto place = [](const std::string& path) {
      std::error_code no_place;  // A pipe has none.
      const fs::path found = fs::weakly_canonical(fs::absolute(path), no_place);
      return no_place ? fs::path(path) : found;
    };
    if (place(arguments.output_a) == place(*arguments.output_b)) {
      throw Error(ErrorCode::invalid_argument,
                  "A and B would both go to " + arguments.output_a + "; name two files");
    }
  }

  const Step making("generating");
  const gallery::Problem problem = gallery::generate(generated.name, generated.size);
  const std::string making_time = making.elapsed();

  Table summary;
  const Step writing("writing");
  with_matrix_type<Host>(needs_of(problem), [&](auto type) {
    const auto write = [&](const std::string& name, const gallery::Matrix& operand,
                           MatrixMarketWriter& file) {
      Step step("writing " + name);
      const auto matrix = from_gallery<typename decltype(type)::type>(operand);
      file.write(
          Host(), matrix,
          {name + " of Weft's case " + generated.name + " at size " + number_text(generated.size),
           step.progress()});
      summary.add(name, size_text(matrix));
    };
    write("A", *problem.a, a_file);
    if (b_file) write("B", *problem.b, *b_file);
  });
  if (!b_file) summary.add("B", problem.b == problem.a ? "the same as A" : "not written; see -b");
  summary.add("time", "generate " + making_time + ", write " + writing.elapsed());
  print_summary(summary);
}

}  // namespace weft::cli
