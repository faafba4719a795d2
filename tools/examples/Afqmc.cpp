// The ground-state energy of the Hubbard model on a periodic 4 x 4 lattice, with 5 electrons of
// each spin at U = 4, by constrained-path auxiliary-field quantum Monte Carlo.
//
//   example_afqmc [--cpu] [WALKERS [BLOCKS]]
//
// A walker is a Slater determinant: 5 orbitals of each spin, on 16 sites. A step multiplies it by
// random fields that stand for the interaction, and then by the hopping. Its weight follows its
// overlap with a trial state, the ground state without interaction, and ends if that changes sign.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <optional>

#include "paddle_like/paddle_like.h"

namespace {

using paddle::Array;
using paddle::call;
using paddle::FuncConfig;
using paddle::Place;

constexpr size_t kSites = 16;
constexpr size_t kOrbitals = 5;
constexpr double kU = 4;
constexpr double kTimeStep = 0.02;
constexpr size_t kStepsInBlock = 10;
constexpr double kExactEnergy = -19.58094;
// The trial state is an eigenstate of the hopping, so every walker has this kinetic energy.
constexpr double kKineticEnergy = -24;

FuncConfig expr(const char* text) { return FuncConfig().set("expr", text); }

// exp(-time K) for the hopping K, as a product of those along the two rings of 4 sites.
Array hopping(double time) {
  const auto ring = [&](size_t apart) {
    return (std::cosh(2 * time) + 1 - apart % 4) / 2 * (1 - apart % 2) +
           std::sinh(2 * time) / 2 * (apart % 2);
  };
  std::vector<double> entries;
  for (size_t i = 0; i < kSites; ++i) {
    for (size_t j = 0; j < kSites; ++j) entries.push_back(ring(i - j) * ring(i / 4 - j / 4));
  }
  return Array::of({kSites, kSites}, entries);
}

// The constant wave, and the longest cosine and sine along each axis.
Array trialOrbitals() {
  std::vector<double> entries(kSites, 0.25);
  for (size_t wave = 0; wave < 4; ++wave) {
    for (size_t site = 0; site < kSites; ++site)
      entries.push_back(std::cos(M_PI / 2 * ((wave < 2 ? site : site / 4) + wave)) / std::sqrt(8));
  }
  return Array::of({kOrbitals, kSites}, entries);
}

class Walk {
 public:
  Walk(size_t count, Place place) : count_(count), place_(place) {
    call("Map", {trial_}, {walkers_, weights_, drawn_}, expr("phi = psi; w = 1; drawn = 0"));
  }

  /// Moves all walkers through one block of steps, without a word to the host.
  void propagate() const {
    call("Random", {drawn_}, {noise_}, FuncConfig().set("distribution", "normal").set("seed", 1));
    call("Map", {}, {drawn_},
         expr("drawn += n").set("numbers", "n=" + std::to_string(noise_.size())));
    // Orthonormal orbitals describe the same state, and keep it from collapsing into one orbital.
    call("QR", {walkers_.transposed()}, {walkers_.transposed(), logs_},
         FuncConfig().set("mode", "q"));
    compareWithTrial(walkers_);
    call("Map", {logs_}, {logOverlap_}, expr("overlap = sum(logs, axis=1)"));
    for (size_t step = 0; step < kStepsInBlock; ++step) {
      // The fields are shifted towards where the overlap grows, which the weight makes up for.
      call("Map", {coupling_, density_, noise_.slice(0, step, step + 1).reshape({count_, kSites})},
           {fields_, weights_}, expr(R"(_shift = clip(sum(c * density, axis=1), -1, 1)
                                        x = noise + _shift
                                        w *= exp(-sum(_shift * (noise + _shift / 2), axis=1)))"));
      call("Map", {coupling_, fields_.reshape({count_, 1, kSites})}, {factors_},
           expr("f = exp(c * x)"));
      call("Map", {walkers_, factors_.reshape({count_, 2, 1, kSites})}, {spare_},
           expr("next = phi * f"));
      call("MulOp", {rows(spare_), wholeStep_}, {rows(walkers_)});
      compareWithTrial(walkers_);
      call("Map", {logs_, signs_}, {weights_, logOverlap_}, expr(R"(
          _new = sum(logs, axis=1)
          w = where(abs(sum(signs, axis=1)) == 2, w * exp(_new - overlap), 0)
          overlap = _new)"));
    }
    // The energy belongs halfway through the hopping, where the splitting of a step is symmetric.
    call("MulOp", {rows(walkers_), halfStepBack_}, {rows(spare_)});
    compareWithTrial(spare_);
    const auto ofSpin = [&](size_t spin) { return density_.slice(1, spin, spin + 1); };
    call("Map", {weights_.reshape({count_, 1, 1}), ofSpin(0), ofSpin(1), weights_}, {pairs_},
         expr("pairs = sum(where(w > 0, w * up * down, 0)) / sum(all)"));
  }

  double energy() const { return kKineticEnergy + kU * pairs_.toVector<double>()[0]; }

  /// Copies each walker about as often as its weight says, by a comb with evenly spaced teeth.
  void controlPopulation() {
    std::vector<double> ends = weights_.toVector<double>();
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    const double start = combRandom_.uniform(0, 1);
    std::vector<int> parents(count_);
    for (size_t i = 0, parent = 0; i < count_; ++i) {
      while (parent + 1 < count_ && ends[parent] <= (i + start) * ends.back() / count_) ++parent;
      parents[i] = static_cast<int>(parent);
    }
    parents_.copyFrom(Array::of({count_, 1}, parents));
    call("Map", {parents_, entries_}, {sources_}, expr("source = 160 * parent + entry"));
    call("FlatIndexedScatter", {flat(walkers_), flat(sources_)}, {flat(spare_)});
    call("Map", {spare_}, {walkers_, weights_}, expr("phi = copies; w = 1"));
  }

 private:
  // Sets the overlap's sign and logarithm for each spin, and the density at each site.
  void compareWithTrial(const Array& walkers) const {
    call("MulOp", {rows(walkers), trial_.transposed()}, {rows(overlaps_)});
    call("Solve", {overlaps_, walkers}, {duals_, signs_, logs_}, FuncConfig().set("logdet", true));
    call("Map", {trial_, duals_}, {density_}, expr("density = sum(psi * dual, axis=2)"));
  }

  Array reals(const paddle::TensorShape& shape) const {
    return {paddle::VALUE_TYPE_DOUBLE, shape, place_};
  }
  Array integers(const paddle::TensorShape& shape) const {
    return {paddle::VALUE_TYPE_INT32, shape, place_};
  }
  Array rows(const Array& all) const {
    return all.reshape({count_ * 2 * kOrbitals, all.shape()[3]});
  }
  static Array flat(const Array& all) { return all.reshape({all.size()}); }
  static Array countTo(size_t end) {
    std::vector<int> numbers(end);
    std::iota(numbers.begin(), numbers.end(), 0);
    return Array::of({end}, numbers);
  }

  size_t count_;
  Place place_;
  paddle::Random combRandom_{2};
  Array trial_ = trialOrbitals().to(place_);
  Array wholeStep_ = hopping(kTimeStep).to(place_);
  Array halfStepBack_ = hopping(-kTimeStep / 2).to(place_);
  /// A field pulls the two spins in opposite ways.
  Array coupling_ =
      Array::of<double>({2, 1}, {std::sqrt(kTimeStep * kU), -std::sqrt(kTimeStep* kU)}).to(place_);
  Array walkers_ = reals({count_, 2, kOrbitals, kSites});
  Array spare_ = reals(walkers_.shape()), duals_ = reals(walkers_.shape());
  Array overlaps_ = reals({count_, 2, kOrbitals, kOrbitals});
  Array signs_ = reals({count_, 2}), logs_ = reals({count_, 2});
  Array density_ = reals({count_, 2, kSites}), factors_ = reals({count_, 2, kSites});
  Array weights_ = reals({count_}), logOverlap_ = reals({count_});
  Array noise_ = reals({kStepsInBlock, count_, kSites}), fields_ = reals({count_, kSites});
  Array pairs_ = reals(paddle::TensorShape::scalar());
  Array drawn_{paddle::VALUE_TYPE_INT64, {1}, place_};
  Array entries_ = countTo(2 * kOrbitals * kSites).to(place_);
  Array parents_ = integers({count_, 1}), sources_ = integers({count_, entries_.size()});
};

size_t numberIn(const std::string& word, size_t least) {
  const bool isNumber = !word.empty() && word.size() <= 7 &&
                        word.find_first_not_of("0123456789") == std::string::npos;
  if (isNumber && std::stoul(word) >= least) return std::stoul(word);
  throw paddle::Exception(word + " is not a number from " + std::to_string(least) +
                          " to 9999999; usage: example_afqmc [--cpu] [WALKERS [BLOCKS]]");
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr size_t kSettlingBlocks = 10;
  constexpr size_t kBins = 10;
  const bool onCpu = argc > 1 && std::string(argv[1]) == "--cpu";
  const std::vector<std::string> words(argv + (onCpu ? 2 : 1), argv + argc);
  const size_t walkers = words.empty() ? 1000 : numberIn(words[0], 1);
  const size_t blocks = words.size() < 2 ? 100 : numberIn(words[1], kBins);
  const Place place = onCpu || paddle::gpuCount() == 0 ? Place::cpu() : Place::gpu();

  Walk walk(walkers, place);
  std::optional<paddle::CudaGraph> graph;
  const auto runBlock = [&] {
    graph ? graph->launch() : walk.propagate();
    walk.controlPopulation();
    return walk.energy();
  };
  for (size_t block = 0; block < kSettlingBlocks; ++block) runBlock();
  // The cross-check cannot see into a graph.
  if (place.isGpu() && paddle::crossCheckOptions().every == 0)
    graph.emplace([&] { walk.propagate(); });

  // Neighbouring blocks are correlated, so the error comes from the means of long bins.
  const auto start = std::chrono::steady_clock::now();
  std::vector<double> bins(kBins);
  for (size_t bin = 0; bin < kBins; ++bin) {
    const size_t length = (blocks + bin) / kBins;
    for (size_t block = 0; block < length; ++block) bins[bin] += runBlock() / length;
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  const double energy = std::accumulate(bins.begin(), bins.end(), 0.0) / kBins;
  double squares = 0;
  for (const double mean : bins) squares += (mean - energy) * (mean - energy);
  const double error = std::sqrt(squares / kBins / (kBins - 1));

  std::printf("energy %.4f +- %.4f, exact %.4f\n", energy, error, kExactEnergy);
  std::printf("%.3g walker-steps a second on the %s\n",
              walkers * blocks * kStepsInBlock / time.count(), place.isGpu() ? "GPU" : "CPU");
  // The constraint and the time step may add 0.2%.
  return std::abs(energy - kExactEnergy) <= 3 * error - 0.002 * kExactEnergy ? 0 : 1;
} catch (const paddle::Exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
