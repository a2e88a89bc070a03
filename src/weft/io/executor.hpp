// What reading and writing need from an execution space instance. Behind this interface the text
// code is compiled once for all spaces.
#pragma once

#include <weft/io/tuning.hpp>

#include <algorithm>
#include <functional>

namespace weft::detail {

class Executor {
 public:
  /// Whether host code can touch the matrix's arrays. If not, they go through the copies below.
  virtual bool on_host() const = 0;
  virtual void copy_to_device(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void copy_to_host(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void fence() const = 0;

  virtual int num_threads() const = 0;
  /// Runs task(0) to task(count - 1) on host threads and waits. If any throws, so does this.
  virtual void run(const char* label, int count, const std::function<void(int)>& task) const = 0;

  /// How many tasks to split `items` into.
  int tasks_for(std::int64_t items, int per_thread = 1) const {
    return int(std::clamp<std::int64_t>(items / io_tuning::items_per_task, 1,
                                        std::int64_t(num_threads()) * per_thread));
  }

 protected:
  ~Executor() = default;
};

template <class Space>
class SpaceExecutor final : public Executor {
 public:
  explicit SpaceExecutor(const Space& exec);

  bool on_host() const override;
  void copy_to_device(void* to, const void* from, std::size_t bytes) const override;
  void copy_to_host(void* to, const void* from, std::size_t bytes) const override;
  void fence() const override;
  int num_threads() const override;
  void run(const char* label, int count, const std::function<void(int)>& task) const override;

 private:
  const Space& exec_;
};

}  // namespace weft::detail
