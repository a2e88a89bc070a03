// Weft in MueLu's set-up. Link MueLu as well as Weft.
//
// Give SaPFactory, TransPFactory and RAPFactory to a FactoryManager as "P", "R" and "A", or set up
// from a parameter list with this ParameterListInterpreter in place of MueLu's.
#pragma once

#include <weft/interop/muelu/factories.hpp>

#include <MueLu_CoordinatesTransferFactory.hpp>
#include <MueLu_FactoryManager.hpp>
#include <MueLu_LocalOrdinalTransferFactory.hpp>
#include <MueLu_MultiVectorTransferFactory.hpp>
#include <MueLu_ParameterListInterpreter.hpp>

#include <map>
#include <typeinfo>

namespace weft::muelu {

/// Reads a list as MueLu does, and then puts Weft's factories wherever MueLu's three were wired in.
template <class Scalar = MueLu::DefaultScalar, class Local = MueLu::DefaultLocalOrdinal,
          class Global = MueLu::DefaultGlobalOrdinal, class Node = MueLu::DefaultNode>
class ParameterListInterpreter
    : public MueLu::ParameterListInterpreter<Scalar, Local, Global, Node> {
  template <template <class, class, class, class> class Class>
  using Typed = Class<Scalar, Local, Global, Node>;
  using Base = Typed<MueLu::ParameterListInterpreter>;
  using Manager = Typed<MueLu::FactoryManager>;
  using Factory = Teuchos::RCP<const MueLu::FactoryBase>;

 public:
  explicit ParameterListInterpreter(
      Teuchos::ParameterList& list,
      const Teuchos::RCP<const Teuchos::Comm<int>>& comm = Teuchos::null)
      : Base(list, comm) {
    put_weft_in(list);
  }

  void SetParameterList(const Teuchos::ParameterList& list) {
    Base::SetParameterList(list);
    put_weft_in(list);
  }

 private:
  /// A FactoryManager cannot list its entries. These are the ones that may lead to the three.
  static constexpr std::array roots{"A",
                                    "P",
                                    "R",
                                    "Ptent",
                                    "Nullspace",
                                    "Scaled Nullspace",
                                    "Material",
                                    "Coordinates",
                                    "Importer",
                                    "Partition",
                                    "number of partitions",
                                    "BlockNumber",
                                    "Ppattern",
                                    "Constraint",
                                    "repartition: heuristic target rows per process"};

  void put_weft_in(const Teuchos::ParameterList& list) {
    for (int level = 0; level < int(this->getNumFactoryManagers()); ++level) {
      const auto manager = Teuchos::rcp_dynamic_cast<Manager>(this->GetFactoryManager(level));
      if (!manager.is_null()) put_weft_in(*manager, list.isSublist("Hierarchy"));
    }
    for (auto& [level, kept] : this->keep_) {
      for (auto& [name, factory] : kept) {
        if (replaced_.contains(factory)) factory = replaced_.at(factory).second.get();
      }
    }
  }

  void put_weft_in(Manager& manager, bool wired_by_user) {
    std::vector<Factory> factories;
    for (const char* name : roots) {
      if (manager.hasFactory(name)) collect(manager.GetFactory(name), factories);
    }
    for (const Factory& factory : factories) {
      replace<SaPFactory, MueLu::SaPFactory>(factory);
      replace<TransPFactory, MueLu::TransPFactory>(factory);
      replace_rap(factory, wired_by_user ? std::vector<Factory>() : transfers_among(factories));
    }
    for (const Factory& factory : factories) {
      for (const auto& [name, input] : inputs_of(current(factory))) {
        if (current(input) == input) continue;
        Teuchos::rcp_dynamic_cast<MueLu::Factory>(
            Teuchos::rcp_const_cast<MueLu::FactoryBase>(current(factory)), true)
            ->SetFactory(name, current(input));
      }
    }
    for (const char* name : roots) {
      if (manager.hasFactory(name)) manager.SetFactory(name, current(manager.GetFactory(name)));
    }
    if (!manager.hasFactory("P")) manager.SetFactory("P", Teuchos::rcp(new Typed<SaPFactory>));
    if (!manager.hasFactory("R")) manager.SetFactory("R", Teuchos::rcp(new Typed<TransPFactory>));
    if (!manager.hasFactory("A")) manager.SetFactory("A", Teuchos::rcp(new Typed<RAPFactory>));
  }

  static std::map<std::string, Factory> inputs_of(const Factory& factory) {
    std::map<std::string, Factory> inputs;
    if (const auto* wired = dynamic_cast<const MueLu::Factory*>(factory.get())) {
      const Teuchos::ParameterList& list = wired->GetParameterList();
      for (auto entry = list.begin(); entry != list.end(); ++entry) {
        const std::string& name = list.name(entry);
        if (list.isType<Factory>(name)) inputs[name] = list.get<Factory>(name);
      }
    }
    return inputs;
  }

  static void collect(const Factory& factory, std::vector<Factory>& found) {
    if (factory.is_null() || std::find(found.begin(), found.end(), factory) != found.end()) return;
    found.push_back(factory);
    for (const auto& [name, input] : inputs_of(factory)) collect(input, found);
  }

  template <template <class, class, class, class> class Class>
  static const Typed<Class>* exactly(const Factory& factory) {
    const MueLu::FactoryBase& object = *factory;
    return typeid(object) == typeid(Typed<Class>) ? dynamic_cast<const Typed<Class>*>(&object)
                                                  : nullptr;
  }

  /// When MueLu does the wiring, it gives each of these to its RAPFactory.
  static std::vector<Factory> transfers_among(std::vector<Factory> factories) {
    std::erase_if(factories, [](const Factory& factory) {
      using Ordinals = MueLu::LocalOrdinalTransferFactory<Local, Global, Node>;
      return !exactly<MueLu::CoordinatesTransferFactory>(factory) &&
             !exactly<MueLu::MultiVectorTransferFactory>(factory) &&
             !dynamic_cast<const Ordinals*>(factory.get());
    });
    return factories;
  }

  template <template <class, class, class, class> class Ours,
            template <class, class, class, class> class Theirs>
  Teuchos::RCP<Typed<Ours>> replace(const Factory& factory) {
    const auto* theirs = exactly<Theirs>(factory);
    if (theirs == nullptr || replaced_.contains(factory.get())) return Teuchos::null;
    const auto ours = Teuchos::rcp(new Typed<Ours>);
    ours->SetParameterList(theirs->GetParameterList());
    replaced_[factory.get()] = {factory, ours};
    return ours;
  }

  /// A RAPFactory tells only how many transfer factories it has. With unknown ones, it stays.
  void replace_rap(const Factory& factory, const std::vector<Factory>& transfers) {
    const auto* theirs = exactly<MueLu::RAPFactory>(factory);
    if (theirs == nullptr || theirs->NumTransferFactories() != transfers.size()) return;
    const auto ours = replace<RAPFactory, MueLu::RAPFactory>(factory);
    if (ours.is_null()) return;
    for (const Factory& transfer : transfers) ours->AddTransferFactory(transfer);
  }

  Factory current(const Factory& factory) const {
    const auto found = replaced_.find(factory.get());
    return found == replaced_.end() ? factory : found->second.second;
  }

  /// Holds MueLu's factory too, so that no other takes its address.
  std::map<const MueLu::FactoryBase*, std::pair<Factory, Factory>> replaced_;
};

}  // namespace weft::muelu
