#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "paddle/function/contract/ContractOp.h"

namespace paddle {
namespace {

using Extents = std::map<char, size_t>;

constexpr std::array<ValueType, 4> kTypes = {VALUE_TYPE_FLOAT, VALUE_TYPE_DOUBLE,
                                             VALUE_TYPE_COMPLEX64, VALUE_TYPE_COMPLEX128};
constexpr std::array<Layout, 6> kLayouts = {Layout::kRowMajor, Layout::kColumnMajor,
                                            Layout::kPadded,   Layout::kStrided,
                                            Layout::kReversed, Layout::kUnaligned};

// Every index is one letter, and no ellipsis stands for anything. A name is one tensor.
Case caseOf(const std::string& name, const std::string& expr, const Extents& extents,
            ValueType type, const std::function<Layout()>& layout, ArgType argType) {
  Case item{fmt::format("{}_{}", name, valueTypeName(type)), FuncConfig().set("expr", expr)};
  const auto argOf = [&](const contract::Term& term) {
    std::vector<size_t> dims;
    dims.reserve(term.labels.size());
    for (const std::string& label : term.labels) dims.push_back(extents.at(label[0]));
    const TensorShape shape(dims);
    // Mostly positive, so that a sum is not all cancellation and a relative bound fits it.
    return CaseArg{[=](Random& random) { return random.array(type, shape, -0.25, 1); }, layout()};
  };
  std::map<std::string, bool> assigned;
  for (const contract::Statement& statement : contract::parseNotation(expr).statements) {
    for (const contract::Term& term : statement.inputs) {
      if (!assigned[term.name]) item.inputs.push_back(argOf(term));
    }
    if (std::exchange(assigned[statement.output.name], true)) continue;
    item.outputs.push_back(argOf(statement.output));
    item.outputs.back().argType = argType;
    item.outputs.back().isRead = statement.accumulate;
  }
  return item;
}

struct Named {
  const char* name;
  const char* expr;
  Extents extents;
};

// Between them they reach every kind of task, with ragged edges.
std::vector<Named> namedExpressions() {
  const Extents element = {{'e', 37}, {'a', 3}, {'b', 3}, {'c', 3}, {'i', 2}, {'j', 2},
                           {'k', 2},  {'l', 2}, {'m', 2}, {'n', 2}, {'r', 2}, {'s', 2}};
  return {{"transpose", "ijk->kji", {{'i', 24}, {'j', 5}, {'k', 37}}},
          {"longDot", "i,i->", {{'i', 70001}}},
          {"weightedSum", "nij,n->ij", {{'n', 20011}, {'i', 3}, {'j', 3}}},
          {"rowSums", "ij->i", {{'i', 67}, {'j', 301}}},
          {"columnSums", "ij,i->j", {{'i', 1201}, {'j', 150}}},
          {"emptySum", "ij,jk->ik", {{'i', 3}, {'j', 0}, {'k', 4}}},
          {"tinyProducts", "nij,njk->nik", {{'n', 1003}, {'i', 3}, {'j', 4}, {'k', 2}}},
          {"batchLast", "ijn,jkn,kn->in", {{'n', 203}, {'i', 3}, {'j', 4}, {'k', 5}}},
          {"interpolation",
           "ai,bj,ck,eijk->eabc",
           {{'e', 7}, {'a', 7}, {'b', 7}, {'c', 7}, {'i', 6}, {'j', 6}, {'k', 6}}},
          {"mass", "al,bm,cn,eabc,ai,bj,ck,eijk->elmn", element},
          {"diffusion", "ral,rbm,rcn,ersabc,sai,sbj,sck,eijk->elmn", element},
          {"tiled", "aebd,ce->dcba", {{'a', 16}, {'b', 3}, {'c', 35}, {'d', 12}, {'e', 41}}},
          {"tiledBatch", "bij,bkj->bki", {{'b', 3}, {'i', 29}, {'j', 37}, {'k', 83}}},
          {"tiledLongSum", "dca,cbd->ba", {{'a', 19}, {'b', 9}, {'c', 72}, {'d', 64}}},
          {"library", "ca,bc->ba", {{'a', 131}, {'b', 129}, {'c', 130}}},
          {"broadcast", "A_i_j_k -= B_j_m_m C_m", {{'i', 3}, {'j', 4}, {'k', 5}, {'m', 6}}},
          {"leftDiagonal", "A_e_i_i = B_e_i_j C_j", {{'e', 50}, {'i', 4}, {'j', 3}}},
          {"statements",
           "T_e_a_j = V_a_i X_e_i_j; U_e_a_b = V_b_j T_e_a_j; T_e_a_j += U_e_a_b V_b_j;"
           "U_e_a_b = U_e_b_a; S_a = U_e_a_a; Y_e_j = T_e_a_j S_a",
           element}};
}

// With `batched`, most terms have the index e, so that steps fuse.
Case randomCase(int number, bool batched, Random& random) {
  const std::string letters = std::string("abcdfg").substr(0, 1 + random.below(6));
  Extents extents = {{'e', 2 + random.below(40)}};
  const auto most = static_cast<size_t>(
      std::pow(batched ? 3e3 : 1e5, 1.0 / static_cast<double>(letters.size() + 1)));
  for (const char letter : letters) extents[letter] = 1 + random.below(most + 1);
  std::vector<std::string> terms(1 + random.below(5));
  for (std::string& term : terms) {
    for (size_t rank = random.below(5), size = 1; rank > 0; --rank) {
      const char letter = letters[random.below(letters.size())];
      size *= extents[letter];
      if (size <= 20000) term += letter;
    }
    if (batched && random.below(3) > 0) term.insert(random.below(2) * term.size(), "e");
  }
  const std::string inputs = fmt::to_string(fmt::join(terms, ","));
  std::string output;
  for (const char letter : letters + "e") {
    if (inputs.find(letter) != std::string::npos && (letter == 'e' || random.below(2) == 0))
      output.insert(random.below(output.size() + 1), 1, letter);
  }
  return caseOf(
      fmt::format("random{}", number), inputs + "->" + output, extents,
      kTypes[number % kTypes.size()], [&] { return kLayouts[random.below(kLayouts.size())]; },
      number % 3 == 0 ? ADD_TO : ASSIGN_TO);
}

}  // namespace

std::vector<Case> ContractOp::cases() {
  // The expressions are part of the cases, so they do not depend on the sweep's seed.
  Random random(1);
  std::vector<Case> cases;
  const auto addNamed = [&](const Named& named) {
    for (const ValueType type : kTypes) {
      const auto anyLayout = [&] { return kLayouts[1 + random.below(kLayouts.size() - 1)]; };
      cases.push_back(caseOf(
          named.name, named.expr, named.extents, type, [] { return Layout::kRowMajor; },
          ASSIGN_TO));
      cases.push_back(caseOf(std::string(named.name) + "_addedViews", named.expr, named.extents,
                             type, anyLayout, ADD_TO));
    }
  };
  for (const Named& named : namedExpressions()) addNamed(named);
  for (int number = 0; number < 160; ++number)
    cases.push_back(randomCase(number, number % 8 < 4, random));
  // Fewer rows than a CPU's vectors have lanes: in a sum that is split, and in a last tile.
  addNamed({"narrow", "ni,nj->ij", {{'n', 9001}, {'i', 5}, {'j', 4}}});
  addNamed({"lastRow", "ij,kj->ik", {{'i', 193}, {'j', 37}, {'k', 29}}});
  // Items that are neighbours in memory, with a scale and an old value.
  addNamed(
      {"batchLastTaken", "C_i_k_n -= A_i_j_n B_j_k_n", {{'n', 75}, {'i', 3}, {'j', 2}, {'k', 3}}});
  // Few long rows and columns: in several patches with a batch, and with two loops of terms.
  addNamed({"streamedBatch", "bik,bkj->bji", {{'b', 3}, {'i', 13}, {'j', 9}, {'k', 2309}}});
  addNamed({"streamedTwoSums", "kil,jlk->ij", {{'i', 2}, {'j', 16}, {'k', 37}, {'l', 31}}});
  // Long rows of a narrow product, and two orders of equal cost.
  addNamed({"longRows", "ik,kj->ij", {{'i', 211}, {'j', 11}, {'k', 133}}});
  addNamed({"twoFactors", "ijk,jr,kr->ir", {{'i', 7}, {'j', 33}, {'k', 33}, {'r', 5}}});
  return cases;
}

}  // namespace paddle
