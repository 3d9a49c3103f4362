// Count each gene's consistent rows by enumeration, printing only the counts.
// Input: the numbers of samples and genes, then the bits, a sample a line.
#include <gecode/int.hh>
#include <gecode/search.hh>
#include <iostream>
#include <vector>

using namespace Gecode;
using Bits = std::vector<std::vector<int>>;

struct Row : Space {
  IntVarArray weights;

  Row(const Bits& bits, int target) : weights(*this, bits[0].size(), -1, 1) {
    for (size_t step = 0; step + 1 < bits.size(); step++) {
      int before = bits[step][target], after = bits[step + 1][target];
      IntRelType relation = after ? (before ? IRT_GQ : IRT_GR) : (before ? IRT_LE : IRT_LQ);
      linear(*this, IntArgs(bits[step]), weights, relation, 0);
    }
    branch(*this, weights, INT_VAR_NONE(), INT_VAL_MIN());
  }
  Row(Row& other) : Space(other) { weights.update(*this, other.weights); }
  Space* copy() override { return new Row(*this); }
};

int main() {
  int samples, genes;
  std::cin >> samples >> genes;
  Bits bits(samples, std::vector<int>(genes));
  for (auto& sample : bits)
    for (int& bit : sample) std::cin >> bit;
  for (int target = 0; target < genes; target++) {
    Row root(bits, target);
    DFS<Row> search(&root);
    long count = 0;
    for (; Row* row = search.next(); count++) delete row;
    std::cout << count << "\n";
  }
}
