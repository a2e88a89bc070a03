// Runs a transposition, or a product built on one, on a subject and compares it with the oracle.
#pragma once

#include <support/compare.hpp>
#include <support/subject_test.hpp>
#include <transpose/subject.hpp>

namespace weft::test {

class Transposes : public SubjectTest<TransposeSubject> {
 protected:
  void use(Options options) {
    options.backend = subject().backend;
    handles = subject().make_handles(*instance, options);
  }
  void SetUp() override { use({}); }

  Operands uploaded(const Task& task) const {
    Operands operands;
    for (const HostMatrix& operand : task.operands) operands.push_back(upload(operand));
    return operands;
  }

  DeviceMatrix call(Form form, const Task& task, const DeviceMatrix& result = {}) const {
    const Operands operands = uploaded(task);
    DeviceMatrix made = handles->call(form, task.operation, operands, result);
    bits_of({made.values.owner, made.values.data, 0});  // Waits, while the operands live.
    return made;
  }

  /// In one call, and by a plan made for other arrays that have no values.
  testing::AssertionResult gives(const Task& task, const HostMatrix& expected) const {
    auto result = matches(download(call(Form::whole, task)), expected);
    if (!result) return result << " in one call, " << task.name;
    Task bare = task;
    if (!subject().checks_lengths) {
      for (HostMatrix& operand : bare.operands) operand.values.clear();
    }
    const DeviceMatrix c = call(Form::symbolic, bare);
    result = matches(download(c), scaled(expected, 0));
    if (!result) return result << " in the symbolic call, " << task.name;
    fill_with_nan(c.values);
    return matches(download(call(Form::numeric, task, c)), expected) << " by plan, " << task.name;
  }

  testing::AssertionResult solves(const Task& task) const {
    return gives(task, task.expected(subject().complex));
  }

  testing::AssertionResult refuses(Form form, const Task& task, ErrorCode code,
                                   const std::vector<std::string>& words,
                                   const DeviceMatrix& result = {}) const {
    return throws(code, words, [&] { call(form, task, result); }) << ", " << task.name;
  }

  std::unique_ptr<Handles> handles;
};

}  // namespace weft::test
