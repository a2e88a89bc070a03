#include <support/fibres.hpp>

#include <ucontext.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <vector>

namespace weft::test {
namespace {

enum class Stop { at_warp, at_team, at_end };
using Registers = std::array<void*, 8>;

struct Fibre {
  std::vector<std::byte> stack = std::vector<std::byte>(std::size_t(1) << 16);
  Registers registers{};
  Stop stop = Stop::at_end;
  int thread = 0;
};

struct Scheduler {
  std::vector<std::unique_ptr<Fibre>> fibres;
  Registers registers{};
  Fibre* current = nullptr;
  const std::function<void(int, int)>* body = nullptr;
  std::array<Offer, fibre_lanes> offers{};
  std::array<Offer, fibre_lanes> met{};
  bool backwards = false;
} scheduler;

[[gnu::noinline]] void jump(Registers& to) {
  __builtin_longjmp(to.data(), 1);
}

// swapcontext would make a system call for each switch.
void save_and_jump(Registers& from, Registers& to) {
  if (__builtin_setjmp(from.data()) == 0) jump(to);
}

// Called through a pointer, so that the compiler assumes nothing about the registers it spares.
void (*const volatile transfer)(Registers&, Registers&) = save_and_jump;

void stop(Stop where) {
  scheduler.current->stop = where;
  transfer(scheduler.current->registers, scheduler.registers);
}

void fibre_main() {
  for (const int thread = scheduler.current->thread;;) {
    stop(Stop::at_end);
    (*scheduler.body)(thread / fibre_lanes, thread % fibre_lanes);
  }
}

void save_and_start(const ucontext_t& context) {
  if (__builtin_setjmp(scheduler.registers.data()) == 0) setcontext(&context);
}

void (*const volatile start)(const ucontext_t&) = save_and_start;

void add_fibre() {
  scheduler.current = scheduler.fibres.emplace_back(std::make_unique<Fibre>()).get();
  scheduler.current->thread = int(scheduler.fibres.size()) - 1;
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = scheduler.current->stack.data();
  context.uc_stack.ss_size = scheduler.current->stack.size();
  makecontext(&context, fibre_main, 0);
  start(context);
}

Stop agreed(const std::vector<Stop>& stops) {
  if (std::ranges::count(stops, stops[0]) == std::ssize(stops)) return stops[0];
  scheduler.fibres.clear();
  throw std::logic_error("threads that must meet have taken different paths");
}

Stop run_warp(int warp) {
  std::vector<Stop> stops(fibre_lanes);
  for (bool backwards = scheduler.backwards;; backwards = !backwards) {
    for (int i = 0; i < fibre_lanes; ++i) {
      const int lane = backwards ? fibre_lanes - 1 - i : i;
      scheduler.current = scheduler.fibres[warp * fibre_lanes + lane].get();
      transfer(scheduler.registers, scheduler.current->registers);
      stops[lane] = scheduler.current->stop;
    }
    if (const Stop where = agreed(stops); where != Stop::at_warp) return where;
    scheduler.met = scheduler.offers;
  }
}

}  // namespace

void run_team(int warps, const std::function<void(int, int)>& body) {
  while (int(scheduler.fibres.size()) < warps * fibre_lanes) add_fibre();
  scheduler.body = &body;
  std::vector<Stop> stops(warps);
  do {
    scheduler.backwards = !scheduler.backwards;
    for (int i = 0; i < warps; ++i) stops[i] = run_warp(scheduler.backwards ? warps - 1 - i : i);
  } while (agreed(stops) == Stop::at_team);
}

const std::array<Offer, fibre_lanes>& meet_warp(const Offer& offer) {
  scheduler.offers[scheduler.current->thread % fibre_lanes] = offer;
  stop(Stop::at_warp);
  return scheduler.met;
}

void meet_team() {
  stop(Stop::at_team);
}

}  // namespace weft::test
